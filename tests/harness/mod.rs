//! Starts real processes on loopback, and talks to them as their users do.
//!
//! Nothing here counts on the machine's speed: it waits for conditions, for up to [`PATIENCE`].

#[path = "../../crates/umpire-chaos/src/cluster/children.rs"]
mod children;
pub(crate) mod cli;
mod http;
mod inspect;
#[path = "../../crates/umpire-chaos/src/cluster/link.rs"]
mod link;
mod nats;
mod player;
mod process;
mod s3;
mod server;
mod site;
#[path = "../../crates/umpire-chaos/src/cluster/skew.rs"]
mod skew;
mod streams;

use std::{
    sync::Barrier,
    thread,
    time::{Duration, Instant},
};

pub(crate) use http::{Answer, Client, NOON, player_path};
pub(crate) use link::{Flow, Link};
pub(crate) use nats::Nats;
pub(crate) use player::Player;
pub(crate) use s3::S3;
pub(crate) use server::Server;
pub(crate) use site::{Mode, Site};
pub(crate) use streams::Streams;

/// Shell that caps the address space at 256 MiB, with the two variables that docs/operations.md asks for.
pub(crate) const MEMORY_CAP: &str =
    "ulimit -v 262144 && export MALLOC_ARENA_MAX=1 MIMALLOC_ARENA_RESERVE=32M";

pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// Tries until there is a result. A failure shows the last reason why there was none.
#[track_caller]
pub(crate) fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match attempt() {
            Ok(found) => return found,
            Err(why) => assert!(began.elapsed() < PATIENCE, "gave up waiting: {why}"),
        }
        thread::sleep((began.elapsed() / 10).clamp(Duration::from_millis(10), Duration::from_millis(250)));
    }
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()).ok_or_else(|| what.to_owned()));
}

/// Runs `job` on `count` threads that set off together, and returns what each gave.
pub(crate) fn at_once<T: Send>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (gate, job) = (&Barrier::new(count), &job);
    thread::scope(|scope| {
        let run = |index| {
            scope.spawn(move || {
                gate.wait();
                job(index)
            })
        };
        let threads: Vec<_> = (0..count).map(run).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in: {text}");
}
