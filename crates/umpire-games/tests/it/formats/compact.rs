//! Compact documents that Umpire itself would never write.

use umpire_core::{
    Claim, Code, InputLog, MAX_INPUTS, MAX_REPLAY_BYTES, NamedInput, Refusal, Replay, Seed, Setup,
    Submission, TrailPoint,
};
use umpire_games::{bubble::BubbleSetup, wind::WindSetup};

use crate::actions::Action;

/// Reads a submission from the hex that follows its header.
fn read(body: &str) -> Result<Submission, Refusal> {
    Submission::read(
        &umpire_games::wind::MANIFEST,
        &[&b"UMPS\x01"[..], &hex::decode(body.replace(' ', "")).unwrap()].concat(),
    )
}

#[track_caller]
fn check<T: std::fmt::Debug>(result: Result<T, Refusal>, code: Code, cause: &str) {
    let refusal = result.unwrap_err();
    assert!(refusal.code == code && refusal.detail.contains(cause), "{refusal:?}");
}

#[test]
fn overlong_varints_decode_and_are_written_short_again() {
    let short = read("0174 02 0508 01 02 00").unwrap();
    assert_eq!(
        short,
        Submission {
            ticket: "t".into(),
            inputs: InputLog::from_iter([Action::Quit.at(5)]),
            claim: Some(Claim::new(1))
        }
    );
    for overlong in [
        "fb0100 74 02 0508 01 02 00",
        "0174 fc02000000 0508 01 02 00",
        "0174 06 858080800008 01 02 00",
        "0174 02 0508 01 fd0200000000000000 00",
    ] {
        assert_eq!(read(overlong).unwrap().to_compact(), short.to_compact(), "{overlong}");
    }
}

#[test]
fn a_lane_under_the_long_tag_is_written_under_the_short_one() {
    assert_eq!(read("00 03 000e04 00").unwrap().to_compact(), b"UMPS\x01\x00\x02\x00\x02\x00");
}

#[test]
fn a_damaged_log_names_the_input() {
    // An unknown tag, a missing tag, a missing argument, 33 bits of time, and six bytes of it.
    for log in
        ["04 0008 0010", "03 0008 00", "04 0008 000d", "08 0008 ffffffff1008", "09 0008 80808080800008"]
    {
        check(read(&format!("00 {log} 00")), Code::Malformed, "input 1 of the compact log");
    }
}

#[test]
fn a_huge_length_is_refused_before_it_is_allocated() {
    for body in ["fdffffffffffffff7f", "00 fdffffffffffffff7f", "00 00 01 00 01 fcffffffff"] {
        check(read(body), Code::Malformed, "beyond any real one");
    }
}

#[test]
fn newer_formats_and_rules_are_named() {
    check(Replay::read(umpire_games::catalogue(), b"UMPR\x02"), Code::Malformed, "format version 2");
    check(Submission::read(&umpire_games::wind::MANIFEST, b"UMPS\x02"), Code::Malformed, "format version 2");
    check(
        Replay::read(umpire_games::catalogue(), b"UMPR\x01\x02 anything"),
        Code::UnsupportedRules,
        "rules version 2 is newer",
    );
}

#[test]
fn a_setup_is_held_to_the_same_rules_as_in_json() {
    let read = |setup| {
        Replay::read(
            umpire_games::catalogue(),
            &Replay::new(Seed::from_number(1), setup, InputLog::default()).to_compact(),
        )
    };
    let wind = |name: &str| {
        let mut setup = WindSetup::new("");
        setup.watch = name.to_owned();
        Setup::from(setup)
    };
    check(read(Setup::from(BubbleSetup::new(1_001))), Code::Malformed, "open_level 1001");
    check(read(wind(&"w".repeat(65))), Code::Malformed, "at most 64 bytes");
    // Two bytes each, and three in lower case.
    check(read(wind(&"\u{130}".repeat(32))), Code::Malformed, "at most 64 bytes");
    assert_eq!(read(wind("Starter")).unwrap().setup, wind("starter"));
}

#[test]
fn limits_hold_at_their_edges_in_both_encodings() {
    let submission = |inputs, points| {
        let mut claim = Claim::new(0);
        claim.trail = Some(vec![TrailPoint::new(0, 0, None); points]);
        Submission {
            ticket: String::new(),
            inputs: InputLog::from_iter(vec![Action::Swap.at(0); inputs]),
            claim: Some(claim),
        }
    };
    for encode in [Submission::to_compact, |submission: &Submission| serde_json::to_vec(submission).unwrap()]
    {
        assert!(
            Submission::read(&umpire_games::wind::MANIFEST, &encode(&submission(MAX_INPUTS, MAX_INPUTS)))
                .is_ok()
        );
        check(
            Submission::read(&umpire_games::wind::MANIFEST, &encode(&submission(MAX_INPUTS + 1, 0))),
            Code::TooLarge,
            "10000 inputs",
        );
        check(
            Submission::read(&umpire_games::wind::MANIFEST, &encode(&submission(0, MAX_INPUTS + 1))),
            Code::TooLarge,
            "10000 trail points",
        );
    }
    let mut padded = br#"{"ticket": "", "inputs": []}"#.to_vec();
    padded.resize(MAX_REPLAY_BYTES, b' ');
    assert!(Submission::read(&umpire_games::wind::MANIFEST, &padded).is_ok());
    padded.push(b' ');
    check(Submission::read(&umpire_games::wind::MANIFEST, &padded), Code::TooLarge, "1 MiB");
}

#[test]
fn a_log_of_named_inputs_unpacks_as_it_was() {
    let inputs: Vec<NamedInput> = serde_json::from_str(
        r#"[{"at": 5, "do": "slide", "x": -9223372036854775808, "y": 2}, {"at": 4294967295, "do": "undo"},
            {"at": 0, "do": "slide", "x": 9223372036854775807}]"#,
    )
    .unwrap();
    assert_eq!(InputLog::from_iter(inputs.clone()).checked().unwrap().named(), inputs);
}
