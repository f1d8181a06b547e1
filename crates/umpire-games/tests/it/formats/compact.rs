//! Compact documents that Umpire itself would never write.

use umpire_core::{
    Claim, Code, InputLog, MAX_FIRST_RELEASE_INPUTS, MAX_REPLAY_BYTES, Manifest, NamedInput, Refusal, Replay,
    Seed, Setup, Submission, TrailPoint,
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
fn a_context_with_a_session_makes_version_2_and_comes_back_whole() {
    let session = serde_json::json!({"player": {"save": {"best": 0.1}, "level": 3, "assets": {"hat": 1}}, "day": 7,
        "committed": [{"at": 5, "do": "open", "door": 2}], "rewarded": false, "save": {"best": 2}});
    let file = serde_json::json!({"rules": 1, "game": "bubble", "seed": "00".repeat(32), "setup": {"open_level": 1},
        "inputs": [], "context": {"session": session}});
    let replay = Replay::read(umpire_games::catalogue(), file.to_string().as_bytes()).unwrap();
    let compact = replay.to_compact();
    assert!(compact.starts_with(b"UMPR\x02"));
    let again = Replay::read(umpire_games::catalogue(), &compact).unwrap();
    assert_eq!((&again, &serde_json::json!(again)["context"]["session"]), (&replay, &session));
}

#[test]
fn newer_formats_and_rules_are_named() {
    check(Replay::read(umpire_games::catalogue(), b"UMPR\x03"), Code::Malformed, "format version 3");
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
            Submission::read(
                &umpire_games::wind::MANIFEST,
                &encode(&submission(MAX_FIRST_RELEASE_INPUTS, MAX_FIRST_RELEASE_INPUTS))
            )
            .is_ok()
        );
        check(
            Submission::read(
                &umpire_games::wind::MANIFEST,
                &encode(&submission(MAX_FIRST_RELEASE_INPUTS + 1, 0)),
            ),
            Code::TooLarge,
            "10000 inputs",
        );
        check(
            Submission::read(
                &umpire_games::wind::MANIFEST,
                &encode(&submission(0, MAX_FIRST_RELEASE_INPUTS + 1)),
            ),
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

fn pointer_moves(count: u32) -> Vec<NamedInput> {
    let arguments = |number| [("x", i64::from(number * 7_919 % 1_920)), ("y", i64::from(number % 1_080))];
    (0..count).map(|number| NamedInput::new(17 * number, "move", arguments(number))).collect()
}

fn read_own(manifest: &Manifest, inputs: Vec<NamedInput>) -> Result<InputLog, Refusal> {
    let sent = Submission { ticket: String::new(), inputs: inputs.into_iter().collect(), claim: None };
    Ok(Submission::read(manifest, &sent.to_compact())?.inputs)
}

#[test]
fn a_studios_game_has_up_to_50_000_inputs_and_400_kib() {
    let manifest =
        Manifest::new("pointer".parse().unwrap(), 1).verb("move", &[("y", 0..=1_079), ("x", 0..=1_919)]);
    let log = read_own(&manifest, pointer_moves(50_000)).unwrap();
    assert_eq!(log.named(), pointer_moves(50_000));
    assert_eq!(log.resolved(&manifest).last().unwrap().values[..2], [49_999 % 1_080, 49_999 * 7_919 % 1_920]);
    check(read_own(&manifest, pointer_moves(50_001)), Code::TooLarge, "50000 inputs");
    let wide = (0..50_000).map(|at| NamedInput::new(at, "move", [("x", i64::from(at % 2) << 52)]));
    check(read_own(&manifest, wide.collect()), Code::TooLarge, "400 KiB");
}

#[test]
fn a_short_log_in_the_dense_form_is_kept_in_the_plain_one() {
    // One shape, `m` with `y` and `x`, and then two inputs.
    let dense = "0011 01 016d 02 0179 0178 05 00 04 01 ac02 00 01 06";
    let body = [&b"UMPS\x01\x00\x13"[..], &hex::decode(dense.replace(' ', "")).unwrap(), &[0]].concat();
    let log = Submission::read(&Manifest::new("pointer".parse().unwrap(), 1), &body).unwrap().inputs;
    let inputs =
        [NamedInput::new(5, "m", [("x", -1), ("y", 2)]), NamedInput::new(305, "m", [("x", 2), ("y", 1)])];
    assert_eq!(log, InputLog::from_iter(inputs));
    assert_eq!(umpire_core::binary::encode(&log)[1..3], [0, 0x10]);
}

#[test]
fn a_log_whose_names_grow_too_long_when_they_are_respelt_is_refused() {
    let manifest = Manifest::new("pointer".parse().unwrap(), 1).verb("move", &[("spot_no", 0..=9)]);
    let filler = "f".repeat(242);
    let input = |name| vec![NamedInput::new(0, "move", [(name, 1), (filler.as_str(), 1)])];
    check(read_own(&manifest, input("spotNo")), Code::Malformed, "256 bytes of names");
    assert!(read_own(&manifest, input("others")).is_ok());
}
