//! A finished game, as a client sends it. Only its ticket says which game that is, so it is read in two steps.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Claim, GameId, InputLog, MAX_INPUTS, MAX_REPLAY_BYTES, Manifest, Refusal, StateHash, TrailPoint,
    WrittenLog,
    binary::Format,
    json,
    replay::check_size,
    stored::{Stored, v1},
    text,
};

/// The `Content-Type` of a compact submission. The service goes by the first bytes, so any other will do.
pub const COMPACT_MEDIA_TYPE: &str = "application/octet-stream";

const COMPACT: Format = Format { magic: *b"UMPS", version: 1, name: "compact submission" };

/// A finished game, as a client sends it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Submission")]
pub struct Submission<I = InputLog> {
    /// From the start's answer.
    pub ticket: String,
    #[schemars(length(max = MAX_INPUTS))]
    pub inputs: I,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "json::unless_empty")]
    pub claim: Option<Claim>,
}

impl Submission {
    /// Reads a request's body, in either encoding, for a game that is already known.
    pub fn read(manifest: &Manifest, bytes: &[u8]) -> Result<Self, Refusal> {
        let body = SubmissionBody::decode(bytes)?;
        let Received { ticket, inputs, claim } = body.read()?;
        Ok(Self { ticket, inputs: inputs.read(&manifest.game)?.in_names_of(manifest)?, claim })
    }

    /// The compact form.
    pub fn to_compact(&self) -> Vec<u8> {
        let claim: Option<v1::Claim> = Stored::freeze(&self.claim);
        COMPACT.encode(&(&self.ticket, &self.inputs, claim))
    }
}

/// A request's body, in whichever encoding it came.
pub enum SubmissionBody<'a> {
    Compact(&'a [u8]),
    Json(Cow<'a, str>),
}

/// A submission whose inputs are still to be read.
pub type Received<'a> = Submission<SentLog<'a>>;

/// Inputs as they were sent.
pub enum SentLog<'a> {
    Packed(InputLog),
    /// With the document that they are in.
    Written(&'a str, WrittenLog<'a>),
}

impl<'a> SubmissionBody<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Refusal> {
        check_size(bytes.len(), MAX_REPLAY_BYTES)?;
        Ok(if COMPACT.matches(bytes) { Self::Compact(bytes) } else { Self::Json(text::decode(bytes)?) })
    }

    /// Reads all but the inputs' names.
    pub fn read(&self) -> Result<Received<'_>, Refusal> {
        let received = match self {
            Self::Compact(bytes) => {
                let (ticket, log, claim): (_, InputLog, Option<v1::Claim>) =
                    COMPACT.decode(COMPACT.body(bytes)?.1)?;
                Received { ticket, inputs: SentLog::Packed(log), claim: claim.thaw() }
            }
            Self::Json(text) => {
                let Submission { ticket, inputs, claim } =
                    read_strictly(text).map_or_else(|| json::read_text(text), Ok)?;
                Received { ticket, inputs: SentLog::Written(text, inputs), claim }
            }
        };
        Claim::check(received.claim.as_ref())?;
        Ok(received)
    }
}

impl SentLog<'_> {
    /// The inputs of the ticket's game.
    pub fn read(self, game: &GameId) -> Result<InputLog, Refusal> {
        match self {
            Self::Packed(log) => log.checked_for(game),
            Self::Written(document, written) => written.read(document, game),
        }
    }
}

/// Reads a body that has only the documented names and forms, which takes half the time for a trail of hundreds of points.
/// At the first thing that is different it gives up, and the lenient reader decides.
fn read_strictly(text: &str) -> Option<Submission<WrittenLog<'_>>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body<'a> {
        ticket: String,
        #[serde(borrow)]
        inputs: WrittenLog<'a>,
        claim: Option<StrictClaim>,
    }

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct StrictClaim {
        score: i64,
        trail: Option<Vec<StrictPoint>>,
    }

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct StrictPoint {
        at: u32,
        score: i64,
        hash: Option<StateHash>,
    }

    if cfg!(target_family = "wasm") || !text.starts_with('{') {
        return None;
    }
    let Body { ticket, inputs, claim } = serde_json::from_str(text).ok()?;
    let point = |StrictPoint { at, score, hash }| TrailPoint { at, score, hash };
    let claim = claim.map(|StrictClaim { score, trail }| Claim {
        score,
        trail: trail.map(|points| points.into_iter().map(point).collect()),
    });
    Some(Submission { ticket, inputs, claim })
}
