//! Whatever reads as a replay or a submission, in either encoding, means the same when written again.

#![no_main]

use umpire_core::{Replay, Submission};
use umpire_games::{bubble, rhythm, wind};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // With the headers supplied too, no time goes on guessing them.
    for document in [bytes.to_vec(), [b"UMPR\x01\x01", bytes].concat(), [b"UMPS\x01", bytes].concat()] {
        if let Ok(replay) = Replay::read(umpire_games::catalogue(), &document) {
            check_replay(&replay);
        }
        for manifest in [&rhythm::MANIFEST, &bubble::MANIFEST, &wind::MANIFEST] {
            let read = |bytes: &[u8]| Submission::read(manifest, bytes);
            if let Ok(submission) = read(&document) {
                assert_eq!(read(&submission.to_compact()).as_ref(), Ok(&submission));
                // A compact log may hold another game's verbs, which JSON is refused for or reads otherwise.
                if !document.starts_with(b"UMPS") {
                    assert_eq!(read(&serde_json::to_vec(&submission).unwrap()), Ok(submission));
                }
            }
        }
    }
});

fn check_replay(replay: &Replay) {
    assert_eq!(Replay::read(umpire_games::catalogue(), &replay.to_compact()).as_ref(), Ok(replay));
    assert_eq!(
        Replay::read(umpire_games::catalogue(), &serde_json::to_vec(replay).unwrap()).as_ref(),
        Ok(replay)
    );
    umpire_core::verify(umpire_games::catalogue(), replay).expect("a replay that reads can be judged");
}
