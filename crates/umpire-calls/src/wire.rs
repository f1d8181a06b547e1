//! Calls and replies as bytes, for NATS.
//!
//! A message is `UMPM`, a version byte, a byte that says whether the rest is deflated, and MessagePack with named
//! fields. A reader skips the fields that it doesn't know, so the version changes only if this envelope does.
//! What is on its way to or from the log goes in its stored form, which is frozen and far smaller.

use std::{borrow::Cow, io::Read};

use flate2::{
    Compression,
    read::{DeflateDecoder, DeflateEncoder},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use umpire_core::{Code, Refusal};

const MAGIC: &[u8] = b"UMPM";
/// The first release's messages were version 1. They were bincode, and could not have gained a field.
const VERSION: u8 = 2;
/// Names make a long list several times longer, so one that nears NATS's limit of 1 MiB is deflated.
const DEFLATE_FROM: usize = 960 << 10;
const MOST_INFLATED: u64 = 16 << 20;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let body = rmp_serde::to_vec_named(value).expect("calls and replies are plain data");
    let is_long = body.len() >= DEFLATE_FROM;
    let mut message = [MAGIC, &[VERSION, is_long.into()]].concat();
    if is_long {
        let mut deflated = DeflateEncoder::new(body.as_slice(), Compression::fast());
        deflated.read_to_end(&mut message).expect("memory can't refuse it");
    } else {
        message.extend(body);
    }
    message
}

/// Fails with what is wrong, in words.
pub fn decode<T: DeserializeOwned>(message: &[u8]) -> Result<T, String> {
    rmp_serde::from_slice(&body(message)?).map_err(|error| error.to_string())
}

fn body(message: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    match message.strip_prefix(MAGIC) {
        Some([VERSION, 0, body @ ..]) => Ok(body.into()),
        Some([VERSION, _, deflated @ ..]) => {
            let mut body = Vec::new();
            let inflated = DeflateDecoder::new(deflated).take(MOST_INFLATED).read_to_end(&mut body);
            inflated.map(|_| body.into()).map_err(|error| error.to_string())
        }
        Some([version, ..]) => Err(format!("it has format version {version}, and this build uses {VERSION}")),
        _ => Err("it comes from Umpire 1.0, or not from Umpire".to_owned()),
    }
}

/// The name of the call in a message.
pub fn call_name(message: &[u8]) -> Result<String, String> {
    decode(message).map(|(name, serde::de::IgnoredAny)| name)
}

/// A reply, or a refusal.
#[derive(Debug)]
pub struct Fallible<T>(pub Result<T, Refusal>);

#[derive(Serialize, Deserialize)]
struct Refused {
    code: String,
    detail: String,
    retry_after_ms: Option<u64>,
}

impl<T: Serialize> Serialize for Fallible<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let refused = |Refusal { code, detail, retry_after_ms, .. }: &Refusal| Refused {
            code: code.to_string(),
            detail: detail.clone(),
            retry_after_ms: *retry_after_ms,
        };
        self.0.as_ref().map_err(refused).serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Fallible<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let refusal = |Refused { code, detail, retry_after_ms }| {
            // A code of a later release becomes one that makes the caller try again, and so lose nothing.
            let Ok(code) = code.parse::<Code>() else { return Refusal::unavailable(detail) };
            let mut refusal = Refusal::new(code, detail);
            refusal.retry_after_ms = retry_after_ms;
            refusal
        };
        Result::deserialize(deserializer).map(|result| Self(result.map_err(refusal)))
    }
}

/// For `#[serde(with)]`: events or a log, in their stored form.
pub(crate) mod stored {
    use bincode::{Decode, Encode};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};
    use umpire_core::binary;

    pub(crate) fn serialize<S: Serializer>(value: &impl Encode, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&binary::encode(value))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: Decode<()>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        binary::decode(<&[u8]>::deserialize(deserializer)?).map_err(Error::custom)
    }
}

/// For `#[serde(with)]`: a settlement, in the stored forms of its parts.
pub(crate) mod settle {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};
    use umpire_core::{
        InputLog, Seed, Setup, binary,
        stored::{
            Stored,
            v1::{Claim, SessionId, Verdict},
        },
        stored_struct,
    };
    use umpire_economy::Settle;

    stored_struct!(SettleV1 for Settle {
        session: SessionId,
        setup: Setup,
        started_at: i64,
        inputs: InputLog,
        claim: Option<Claim>,
        hidden_seed: Seed,
        verdict: Verdict,
    } where summary = None, save = None);

    pub(crate) fn serialize<S: Serializer>(settle: &Settle, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&binary::encode(&SettleV1::freeze(settle)))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Settle, D::Error> {
        binary::decode(<&[u8]>::deserialize(deserializer)?).map(SettleV1::thaw).map_err(Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Call, History};

    #[test]
    fn a_call_of_a_later_release_is_read_without_its_new_field() {
        let message = encode(&(History::NAME, json!({"new": [1], "player": "ada", "cursor": 7})));
        assert_eq!(call_name(&message).unwrap(), "History");
        assert_eq!(History::decode(&message).unwrap().cursor, Some(7));
    }

    #[test]
    fn a_refusal_with_a_new_code_keeps_its_words_and_is_tried_again() {
        let message = encode(&json!({"Err": {"code": "new", "detail": "why", "more": 1}}));
        assert_eq!(decode::<Fallible<()>>(&message).unwrap().0, Err(Refusal::unavailable("why")));
    }

    #[test]
    fn a_list_too_long_for_nats_is_deflated() {
        let rows: Vec<_> = (0..100_000).map(|score| json!({"status": "verified", "score": score})).collect();
        let message = encode(&rows);
        assert!(message.len() < 1 << 20);
        assert_eq!(decode::<Vec<serde_json::Value>>(&message).unwrap(), rows);
    }

    #[test]
    fn a_players_stars_have_numbers_as_keys_as_in_every_release() {
        let mut player = json!({"player": "ada", "assets": {}, "best_scores": {}, "open_sessions": [], "frozen": false, "stars": {"1": 3}});
        for field in ["coins", "cash_cents", "xp", "level", "energy", "rewarded_plays_left", "day_resets_at"]
        {
            player[field] = 0.into();
        }
        let player: umpire_economy::PlayerAnswer = serde_json::from_value(player).unwrap();
        let message = encode(&player);
        assert!(message.windows(9).any(|bytes| bytes == b"\xa5stars\x81\x01\x03"));
        assert_eq!(decode::<umpire_economy::PlayerAnswer>(&message).unwrap(), player);
    }

    #[test]
    fn another_version_is_named() {
        assert!(call_name(b"UMPM\x01\x00").unwrap_err().contains("format version 1"));
    }
}
