//! Whatever reads as a replay or a submission, in either encoding, means the same when written again.

#![no_main]

use umpire_core::{Replay, Submission};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // With the headers supplied too, no time goes on guessing them.
    for document in [bytes.to_vec(), [b"UMPR\x01\x01", bytes].concat(), [b"UMPS\x01", bytes].concat()] {
        if let Ok(replay) = Replay::read(umpire_games::catalogue(), &document) {
            check_replay(&replay);
        }
        if let Ok(submission) = Submission::read(&document) {
            let json = serde_json::to_vec(&submission).unwrap();
            assert_eq!(Submission::read(&json).as_ref(), Ok(&submission));
            assert_eq!(Submission::read(&submission.to_compact()), Ok(submission));
        }
    }
});

fn check_replay(replay: &Replay) {
    assert_eq!(Replay::read(umpire_games::catalogue(), &replay.to_compact()).as_ref(), Ok(replay));
    assert_eq!(Replay::read(umpire_games::catalogue(), &serde_json::to_vec(replay).unwrap()).as_ref(), Ok(replay));
    umpire_core::verify(umpire_games::catalogue(), replay).expect("a replay that reads can be judged");
}
