//! How a route's body and answer are written, read and described.

use std::marker::PhantomData;

use schemars::{JsonSchema, SchemaGenerator};
use serde::{Serialize, de::DeserializeOwned};
use umpire_economy::PlayerAnswer;
use ureq::http::HeaderMap;

use crate::routes::Describe;

/// The header of a grant or a spend that had been made before.
pub const REPEAT_HEADER: &str = "umpire-repeat";
/// The header of one that has been reversed since.
pub const REVERSED_HEADER: &str = "umpire-reversed";
/// The media type of `/metrics`.
pub const METRICS_MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// What a body or an answer is, for the OpenAPI document.
#[derive(Clone, Copy)]
pub enum Content {
    Json(Describe),
    Bytes,
    Metrics,
}

/// What a route can take.
pub(crate) trait Body {
    fn content() -> Content;
    fn encode(&self) -> serde_json::Result<Vec<u8>>;
}

/// What a route can give.
pub(crate) trait Answer: Sized {
    fn content() -> Content;
    fn decode(headers: &HeaderMap, body: Vec<u8>) -> serde_json::Result<Self>;
}

impl<T: Serialize + JsonSchema> Body for T {
    fn content() -> Content {
        Content::Json(SchemaGenerator::subschema_for::<T>)
    }

    fn encode(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(self)
    }
}

impl<T: DeserializeOwned + JsonSchema> Answer for T {
    fn content() -> Content {
        Content::Json(SchemaGenerator::subschema_for::<T>)
    }

    fn decode(_: &HeaderMap, body: Vec<u8>) -> serde_json::Result<Self> {
        serde_json::from_slice(&body)
    }
}

/// A module's file, or commits.
pub struct Bytes(pub Vec<u8>);

impl Body for Bytes {
    fn content() -> Content {
        Content::Bytes
    }

    fn encode(&self) -> serde_json::Result<Vec<u8>> {
        Ok(self.0.clone())
    }
}

impl Answer for Bytes {
    fn content() -> Content {
        Content::Bytes
    }

    fn decode(_: &HeaderMap, body: Vec<u8>) -> serde_json::Result<Self> {
        Ok(Self(body))
    }
}

/// OpenMetrics text.
pub struct Metrics(pub Vec<u8>);

impl Answer for Metrics {
    fn content() -> Content {
        Content::Metrics
    }

    fn decode(_: &HeaderMap, body: Vec<u8>) -> serde_json::Result<Self> {
        Ok(Self(body))
    }
}

/// What a grant or a spend came to. The player is the body, and the rest are headers.
pub struct TransferAnswer {
    /// As they were just after it was first made.
    pub player: PlayerAnswer,
    pub repeat: bool,
    /// Whether it has been reversed since.
    pub reversed: bool,
}

impl Answer for TransferAnswer {
    fn content() -> Content {
        <PlayerAnswer as Answer>::content()
    }

    fn decode(headers: &HeaderMap, body: Vec<u8>) -> serde_json::Result<Self> {
        let player = serde_json::from_slice(&body)?;
        Ok(Self {
            player,
            repeat: headers.contains_key(REPEAT_HEADER),
            reversed: headers.contains_key(REVERSED_HEADER),
        })
    }
}

/// JSON as it was sent. It has the schema of a `T`, but can't be read without more, as a replay can't without its rules.
pub struct Unread<T>(pub Vec<u8>, PhantomData<T>);

/// Any JSON object. A report's sums can be too large for `serde_json::Value`.
pub type RawObject = Unread<serde_json::Map<String, serde_json::Value>>;

impl<T: JsonSchema> Answer for Unread<T> {
    fn content() -> Content {
        Content::Json(SchemaGenerator::subschema_for::<T>)
    }

    fn decode(_: &HeaderMap, body: Vec<u8>) -> serde_json::Result<Self> {
        Ok(Self(body, PhantomData))
    }
}
