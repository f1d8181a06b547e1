//! Players' tokens that have passed their checks, so that a session's later requests needn't repeat the cryptography.

use std::sync::{Arc, Weak};

use jsonwebtoken::DecodingKey;
use quick_cache::sync::Cache;
use serde_json::Value;
use umpire_core::{Instant, PlayerId};

use crate::host::system::now;

/// The players of a busy gateway's last few minutes. Each takes about 130 bytes, if its id is short.
const MOST_TOKENS: usize = 400_000;

/// A hash of the whole token, so that no token is kept.
type Digest = [u8; 16];

/// What a token's check showed, and for how long that holds.
#[derive(Clone)]
pub(crate) struct Proof {
    pub(crate) player: PlayerId,
    expires_at: Instant,
    /// Keys are replaced whenever they are read again. So this dies with any change that could end the token.
    key: Weak<DecodingKey>,
}

impl Proof {
    pub(crate) fn new(player: PlayerId, exp: Option<&Value>, key: &Arc<DecodingKey>) -> Self {
        let seconds = exp.and_then(Value::as_f64).unwrap_or(0.0) as Instant;
        Self { player, expires_at: seconds.saturating_mul(1_000), key: Arc::downgrade(key) }
    }
}

pub(crate) struct KnownTokens(Cache<Digest, Proof>);

impl Default for KnownTokens {
    fn default() -> Self {
        Self(Cache::new(MOST_TOKENS))
    }
}

impl KnownTokens {
    /// The token's player, if it has passed before and still would.
    pub(crate) fn player(&self, token: &str) -> Option<PlayerId> {
        let Proof { player, expires_at, key } = self.0.get(&digest(token))?;
        (now() < expires_at && key.strong_count() > 0).then_some(player)
    }

    pub(crate) fn add(&self, token: &str, proof: Proof) {
        self.0.insert(digest(token), proof);
    }
}

fn digest(token: &str) -> Digest {
    *blake3::hash(token.as_bytes()).as_bytes().first_chunk().expect("a hash is longer")
}
