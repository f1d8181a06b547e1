//! Bytes that clients and stored ledgers depend on. Never regenerate them: if one of these tests fails, the
//! format has changed, and that needs a new format version.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use umpire_core::{LedgerId, Replay, SealedTicket, Setup, Submission, Ticket, TicketKey};
use umpire_games::rhythm::{Pet, RhythmSetup, Song};

const SEED: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

fn bytes(fields: &[&str]) -> Vec<u8> {
    hex::decode(fields.concat().replace(' ', "")).unwrap()
}

#[track_caller]
fn check_replay(json_fields: &str, after_seed: &[&str]) {
    let replay = Replay::read(
        umpire_games::catalogue(),
        format!(r#"{{"rules": 1, "seed": "{SEED}", {json_fields}}}"#).as_bytes(),
    )
    .unwrap();
    let golden = [bytes(&["554d5052 01 01", SEED]), bytes(after_seed)].concat();
    assert_eq!(hex::encode(replay.to_compact()), hex::encode(&golden));
    assert_eq!(Replay::read(umpire_games::catalogue(), &golden), Ok(replay));
}

#[test]
fn a_compact_rhythm_replay() {
    check_replay(
        r#""game": "rhythm", "setup": {"song": "feast-frenzy", "pet": "luxe", "health_bar": true},
        "inputs": [{"at": 1203, "do": "press", "lane": 2}, {"at": 1270, "do": "release", "lane": 2},
            {"at": 1270, "do": "quit"}, {"at": 1271, "do": "press", "lane": 4},
            {"at": 1270, "do": "release", "lane": -1}],
        "claim": {"score": 150, "trail": [{"at": 1203, "score": 100, "hash": "0011223344556677"},
            {"at": 1270, "score": -1}]}"#,
        &[
            "00 03 07 01",
            "11 b30902 4306 0008 010e08 ffffffff0f0f01",
            "01 fb2c01 01 02 fbb304 c8 01 0011223344556677 fbf604 01 00",
            "00",
        ],
    );
}

#[test]
fn a_compact_bubble_replay() {
    check_replay(
        r#""game": "bubble", "setup": {"open_level": 1000},
        "inputs": [{"at": 0, "do": "start", "level": 45}, {"at": 500, "do": "swap"},
            {"at": 900, "do": "shoot", "angle": -800}]"#,
        &["01 fbe803", "0b 000c5a f40309 90030dbf0c", "00", "00"],
    );
}

#[test]
fn a_compact_wind_replay() {
    check_replay(
        r#""game": "wind", "setup": {"watch": "starter"},
        "inputs": [{"at": 1000, "do": "steady"}, {"at": 2000, "do": "push"}], "claim": {"score": 3},
        "context": {"started_at": 1790000000000, "expires_at": 1790086400000, "arrived_at": 1790000009000,
            "choices": ["steady", "push"]}"#,
        &[
            "02 07 73746172746572",
            "06 e8070a e8070b",
            "01 06 00",
            "01 01fd00d8a08841030000 01fd0090ed9241030000 01fd501ea18841030000 01 02 00 01",
        ],
    );
}

#[test]
fn a_compact_submission() {
    let json = br#"{"ticket": "AQc", "claim": {"score": 100},
        "inputs": [{"at": 1203, "do": "press", "lane": 2}, {"at": 1270, "do": "release", "lane": 2}]}"#;
    let golden = bytes(&["554d5053 01", "03 415163", "05 b30902 4306", "01 c8 00"]);
    let submission = Submission::read(&umpire_games::wind::MANIFEST, json).unwrap();
    assert_eq!(hex::encode(submission.to_compact()), hex::encode(&golden));
    assert_eq!(Submission::read(&umpire_games::wind::MANIFEST, &golden), Ok(submission));
}

#[test]
fn a_ticket_and_its_hidden_seed() {
    const TEXT: &str = "AfssAQEjRWeJq83vAf78cBEBAPzvvq3eBHpvw6sAAQAAAAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBka\
        GxwdHh_9ANigiEEDAAD9AJDtkkEDAAC8qZ5RqPfcI26-UooxSs7TZdl9XbcemhbcLggFIAskIA";
    let golden = bytes(&[
        "01 fb2c01 0123456789abcdef 01 fefc70110100fcefbeadde 047a6fc3ab 00010000",
        SEED,
        "fd00d8a08841030000 fd0090ed9241030000",
        "bca99e51a8f7dc236ebe528a314aced365d97d5db71e9a16dc2e0805200b2420",
    ]);
    let ticket = Ticket {
        ledger: LedgerId(0x0123_4567_89ab_cdef_u64.to_be_bytes()),
        rules: 1,
        session: "sfe0000011170deadbeef".parse().unwrap(),
        player: "zoë".parse().unwrap(),
        setup: Setup::from(RhythmSetup::new(Song::SnackTime, Pet::Munchlet)),
        seed: SEED.parse().unwrap(),
        started_at: 1_790_000_000_000,
        expires_at: 1_790_086_400_000,
    };
    let key = TicketKey::new(300, b"golden secret");
    assert_eq!(BASE64_URL_SAFE_NO_PAD.decode(TEXT), Ok(golden));
    assert_eq!(key.seal(&ticket).to_text(), TEXT);

    let sealed = SealedTicket::from_text(TEXT).unwrap();
    assert_eq!((sealed.key_id(), key.open(&sealed)), (Ok(300), Ok(ticket)));
    let hidden = key.hidden_seed(&sealed);
    assert_eq!(hidden.to_string(), "08179f0e74ad059e57b3ceee231fe61eda1d56cf22bfd66ec99a366ceb1d0fa1");
    assert_eq!(
        hidden.commitment().to_string(),
        "7426f645bff1e7dcfe765f55fda66153d7839244dad666bf8d13dbe7e09660cc"
    );
}

#[test]
fn songs_and_pets_keep_their_numbers() {
    assert_eq!(Song::NAMES[..4], ["morning-munch", "snack-time", "dinner-dance", "feast-frenzy"]);
    assert_eq!(Pet::NAMES[..8], ["munchlet", "grib", "plompo", "fizz", "ember", "chomper", "whisp", "luxe"]);
}
