use proptest::prelude::*;
use umpire_core::{Code, Replay, Submission};

use crate::strategies::{replay, seeded, submission};

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_replay_round_trips_in_both_encodings(replay in replay()) {
        prop_assert_eq!(Replay::read(&replay.to_compact()), Ok(replay.clone()));
        prop_assert_eq!(Replay::read(&serde_json::to_vec(&replay)?), Ok(replay));
    }

    #[test]
    fn a_submission_round_trips_in_both_encodings(submission in submission()) {
        prop_assert_eq!(Submission::read(&submission.to_compact()), Ok(submission.clone()));
        prop_assert_eq!(Submission::read(&serde_json::to_vec(&submission)?), Ok(submission));
    }

    #[test]
    fn trailing_bytes_are_refused(replay in replay(), submission in submission(), byte in any::<u8>()) {
        let replay = Replay::read(&[replay.to_compact(), vec![byte]].concat()).unwrap_err();
        let submission = Submission::read(&[submission.to_compact(), vec![byte]].concat()).unwrap_err();
        for refusal in [replay, submission] {
            prop_assert_eq!(refusal.code, Code::Malformed);
            prop_assert!(refusal.detail.contains("follow the end"), "{}", refusal);
        }
    }

    #[test]
    fn every_truncation_is_refused(replay in replay(), cut in any::<prop::sample::Index>()) {
        for bytes in [replay.to_compact(), serde_json::to_vec(&replay)?] {
            prop_assert_eq!(Replay::read(&bytes[..cut.index(bytes.len())]).unwrap_err().code, Code::Malformed);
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
        if let Ok(edited) = Replay::read(&bytes) {
            prop_assert_eq!(Replay::read(&serde_json::to_vec(&edited)?), Ok(edited));
        }
    }
}
