//! What the whole process shares: the clock, the source of chance, and TLS. Nothing below this crate uses them.

use std::time::{SystemTime, UNIX_EPOCH};

pub(crate) use umpire_ledger::lock;
use umpire_protocol::Instant;

/// The real time.
pub fn now() -> Instant {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Instant)
}

pub(crate) fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the operating system supplies random bytes");
    bytes
}

/// Chooses the process's TLS provider. Only the first call does anything, and one is all that is needed.
pub fn install_tls() {
    #[expect(
        deprecated,
        reason = "the other provider is a long C build, for a key exchange that we can do without"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
