use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_games::Input;

use crate::{
    Claim, MAX_INPUTS, PackedLog, Refusal, binary::Format, json, log::check_count, replay::check_size,
};

/// The `Content-Type` of a compact submission. The service goes by the first bytes, so any other will do.
pub const COMPACT_MEDIA_TYPE: &str = "application/octet-stream";

const COMPACT: Format = Format { magic: *b"UMPS", version: 1, name: "compact submission" };

/// A finished game, as a client sends it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Submission {
    /// From the start's answer.
    pub ticket: String,
    #[schemars(length(max = MAX_INPUTS))]
    pub inputs: Vec<Input>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "json::unless_empty")]
    pub claim: Option<Claim>,
}

impl Submission {
    /// A submission.
    pub fn new(ticket: String, inputs: Vec<Input>, claim: Option<Claim>) -> Self {
        Self { ticket, inputs, claim }
    }

    /// Reads a request's body in either encoding.
    pub fn read(bytes: &[u8]) -> Result<Self, Refusal> {
        check_size(bytes.len())?;
        let submission = if COMPACT.matches(bytes) {
            let (ticket, log, claim): (_, PackedLog, _) = COMPACT.decode(bytes)?;
            Self { ticket, inputs: log.unpack()?, claim }
        } else {
            json::read(bytes)?
        };
        check_count("inputs", submission.inputs.len())?;
        Claim::check(submission.claim.as_ref())?;
        Ok(submission)
    }

    /// The compact form.
    pub fn to_compact(&self) -> Vec<u8> {
        COMPACT.encode(&(&self.ticket, PackedLog::pack(&self.inputs), &self.claim))
    }
}
