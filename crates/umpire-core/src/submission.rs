use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_games::{Input, catalogue::Log, custom::CustomInput, stored::Stored};

use crate::{
    Claim, Code, MAX_INPUTS, PackedLog, Refusal, binary::Format, exact_submission, json, log::check_count,
    replay::check_size, stored,
};

/// The `Content-Type` of a compact submission. The service goes by the first bytes, so any other will do.
pub const COMPACT_MEDIA_TYPE: &str = "application/octet-stream";

/// About what the longest log of a built-in game takes. With its trail, a replay has to fit in one commit.
const MOST_CUSTOM_LOG_BYTES: usize = 128 << 10;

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
            let (ticket, log, claim) = read_compact(bytes)?;
            Self { ticket, inputs: log.unpack()?, claim }
        } else if cfg!(not(target_family = "wasm"))
            && let Some(submission) = exact_submission::read(bytes)
        {
            submission
        } else {
            json::read(bytes)?
        };
        check_count("inputs", submission.inputs.len())?;
        Claim::check(submission.claim.as_ref())?;
        Ok(submission)
    }

    /// The compact form.
    pub fn to_compact(&self) -> Vec<u8> {
        let claim: Option<stored::Claim> = Stored::freeze(&self.claim);
        COMPACT.encode(&(&self.ticket, PackedLog::pack(&self.inputs), claim))
    }

    /// Only the ticket of a body in either encoding. It says which game the rest is of.
    #[doc(hidden)]
    pub fn read_ticket(bytes: &[u8]) -> Result<String, Refusal> {
        #[derive(Deserialize)]
        struct Fields {
            ticket: String,
        }

        if COMPACT.matches(bytes) {
            return read_compact(bytes).map(|(ticket, ..)| ticket);
        }
        json::read(bytes).map(|Fields { ticket }| ticket)
    }

    /// The log and the claim in a body for a game that has no types of its own.
    #[doc(hidden)]
    pub fn read_custom(bytes: &[u8]) -> Result<(PackedLog, Option<Claim>), Refusal> {
        #[derive(Deserialize)]
        struct Fields {
            inputs: Vec<CustomInput>,
            #[serde(default, deserialize_with = "json::unless_empty")]
            claim: Option<Claim>,
        }

        check_size(bytes.len())?;
        let Fields { inputs, claim } = if COMPACT.matches(bytes) {
            let (_, log, claim) = read_compact(bytes)?;
            Fields { inputs: log.unpack_named()?, claim }
        } else {
            json::read(bytes)?
        };
        Claim::check(claim.as_ref())?;
        let log = PackedLog::of(Log::Custom(&inputs));
        // A worker must be able to unpack whatever is queued.
        log.unpack_named()?;
        if log.size() > MOST_CUSTOM_LOG_BYTES {
            return Err(Refusal::new(
                Code::TooLarge,
                "a log has at most 128 KiB when packed, and this has more",
            ));
        }
        Ok((log, claim))
    }
}

fn read_compact(bytes: &[u8]) -> Result<(String, PackedLog, Option<Claim>), Refusal> {
    let (_, body) = COMPACT.body(bytes)?;
    let (ticket, log, claim): (_, _, Option<stored::Claim>) = COMPACT.decode(body)?;
    Ok((ticket, log, claim.thaw()))
}
