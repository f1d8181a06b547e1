use proptest::prelude::*;
use umpire_core::{Code, Replay, Submission};

use super::strategies::{replay, seeded, submission};

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_replay_round_trips_in_both_encodings(replay in replay()) {
        prop_assert_eq!(Replay::read(umpire_games::catalogue(), &replay.to_compact()), Ok(replay.clone()));
        prop_assert_eq!(Replay::read(umpire_games::catalogue(), &serde_json::to_vec(&replay)?), Ok(replay));
    }

    #[test]
    fn a_submission_round_trips_in_both_encodings(submission in submission()) {
        prop_assert_eq!(Submission::read(&umpire_games::wind::MANIFEST, &submission.to_compact()), Ok(submission.clone()));
        prop_assert_eq!(Submission::read(&umpire_games::wind::MANIFEST, &serde_json::to_vec(&submission)?), Ok(submission));
    }

    #[test]
    fn trailing_bytes_are_refused(replay in replay(), submission in submission(), byte in any::<u8>()) {
        let replay = Replay::read(umpire_games::catalogue(), &[replay.to_compact(), vec![byte]].concat()).unwrap_err();
        let submission = Submission::read(&umpire_games::wind::MANIFEST, &[submission.to_compact(), vec![byte]].concat()).unwrap_err();
        for refusal in [replay, submission] {
            prop_assert_eq!(refusal.code, Code::Malformed);
            prop_assert!(refusal.detail.contains("follow the end"), "{}", refusal);
        }
    }

    #[test]
    fn every_truncation_is_refused(replay in replay(), cut in any::<prop::sample::Index>()) {
        for bytes in [replay.to_compact(), serde_json::to_vec(&replay)?] {
            prop_assert_eq!(Replay::read(umpire_games::catalogue(), &bytes[..cut.index(bytes.len())]).unwrap_err().code, Code::Malformed);
        }
    }

    #[test]
    fn an_edited_replay_is_refused_or_round_trips(
        replay in replay(),
        at in any::<prop::sample::Index>(),
        byte in any::<u8>(),
    ) {
        let mut bytes = replay.to_compact();
        *at.get_mut(&mut bytes) = byte;
        if let Ok(edited) = Replay::read(umpire_games::catalogue(), &bytes) {
            prop_assert_eq!(Replay::read(umpire_games::catalogue(), &serde_json::to_vec(&edited)?), Ok(edited));
        }
    }
}

const BODY: &str = r#"{"ticket":"AQ","inputs":[{"at":1,"do":"press","lane":2},{"at":4,"do":"shoot","angle":-5},
    {"at":8,"do":"quit"}],"claim":{"score":9,"trail":[{"at":1,"score":9,"hash":"00112233aabbccdd"}]}}"#;

/// A body that starts with a space is read by the lenient reader alone.
#[test]
fn after_any_small_edit_the_strict_reader_and_the_lenient_one_agree() {
    let read = |body: &str| Submission::read(&umpire_games::rhythm::MANIFEST, body.as_bytes()).ok();
    let edits =
        ["", " ", "H", "_", "0", "-", ".0", "null", "{}", "[]", "\"\"", "\"Trail\":[],", "\"lane\":1,"];
    let mut read_by_both = 0;
    for start in 0..BODY.len() {
        for end in start..BODY.len().min(start + 20) {
            for edit in edits {
                let body = [&BODY[..start], edit, &BODY[end..]].concat();
                let strictly = read(&body);
                assert_eq!(strictly, read(&format!(" {body}")), "{body}");
                read_by_both += usize::from(strictly.is_some());
            }
        }
    }
    assert!(read_by_both > 500, "{read_by_both}");
}
