//! The replay file: all that is needed to re-simulate one session.

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Catalogue, Choice, Code, GameId, GameName, InputLog, Instant, MAX_INPUTS, MAX_REPLAY_BYTES,
    MAX_TRAIL_POINTS, Refusal, Seed, SessionContext, Setup, SetupFields, StateHash, WrittenLog,
    binary::Format,
    input_log::check_count,
    json::{self, Part, Verbatim},
    stored::{Stored, v1},
    text,
};

const COMPACT: Format = Format { magic: *b"UMPR", version: 1, name: "compact replay" };
/// Version 2 is the context's `session` as JSON, and then version 1. It is only written if there is a `session`.
const WITH_SESSION: Format = Format { version: if cfg!(target_family = "wasm") { 1 } else { 2 }, ..COMPACT };

/// Without its white space. That is room for the longest log.
const MOST_JSON_FILE_BYTES: usize = 8 << 20;

/// A finished game, with or without the service's part in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replay {
    pub rules: u32,
    /// The hidden seed, if the game is dealt from that.
    pub seed: Seed,
    pub setup: Setup,
    pub inputs: InputLog,
    pub claim: Option<Claim>,
    pub context: Option<Context>,
}

/// What the client says happened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[serde(expecting = "a claim, such as {\"score\": 100}")]
pub struct Claim {
    pub score: i64,
    /// Never changes a verdict's status. It shows where a mismatched client went astray.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_TRAIL_POINTS))]
    pub trail: Option<Vec<TrailPoint>>,
}

impl Claim {
    /// A claim with no trail.
    pub fn new(score: impl Into<i64>) -> Self {
        Self { score: score.into(), trail: None }
    }

    /// Checks the length of a claim's trail.
    pub fn check(claim: Option<&Self>) -> Result<(), Refusal> {
        let points = claim.and_then(|claim| claim.trail.as_ref()).map_or(0, Vec::len);
        check_count("trail points", points, MAX_TRAIL_POINTS)
    }
}

/// The client's state once everything up to a millisecond has happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct TrailPoint {
    pub at: u32,
    pub score: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<StateHash>,
}

impl TrailPoint {
    /// A point of a trail.
    pub fn new(at: u32, score: impl Into<i64>, hash: Option<StateHash>) -> Self {
        Self { at, score: score.into(), hash }
    }
}

/// What the service knew when it judged. A check whose facts are missing is not made.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Context {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Instant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Instant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrived_at: Option<Instant>,
    /// The choices that were committed with moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choices: Option<Vec<Choice>>,
    /// For a studio's rules that know the player, or have online inputs.
    #[cfg_attr(not(target_family = "wasm"), serde(default, skip_serializing_if = "Option::is_none"))]
    // WebAssembly has only the first release's games, so browsers needn't download what reads this.
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub session: Option<Box<SessionContext>>,
}

impl Context {
    /// The times of a session, and no choices.
    pub fn timed(started_at: Instant, expires_at: Instant, arrived_at: Instant) -> Self {
        Self {
            started_at: Some(started_at),
            expires_at: Some(expires_at),
            arrived_at: Some(arrived_at),
            choices: None,
            session: None,
        }
    }
}

/// A finished game: all that is needed to re-simulate it. Other fields are ignored.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Replay")]
struct File<G = GameName, S = SetupFields, I = InputLog> {
    /// The rules version.
    #[schemars(range(min = 1))]
    rules: u32,
    game: G,
    /// For Wind, the hidden seed.
    seed: Seed,
    setup: S,
    #[schemars(length(max = MAX_INPUTS))]
    inputs: I,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "json::unless_empty")]
    claim: Option<Claim>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    context: Option<Context>,
}

/// The game and the version that a start or a replay file names, whatever else is in it.
#[derive(Deserialize)]
pub struct Heading {
    pub game: Option<String>,
    rules: Option<u64>,
}

type CompactV1 = (u32, Seed, Setup, InputLog, Option<v1::Claim>, Option<v1::Context>);

impl Replay {
    /// The most bytes in a file. A file may be indented and in UTF-16.
    pub const MAX_FILE_BYTES: usize = 2 * MOST_JSON_FILE_BYTES;

    /// A replay under version 1 of its rules, with no claim and no context.
    pub fn new(seed: Seed, setup: Setup, inputs: InputLog) -> Self {
        Self { rules: 1, seed, setup, inputs, claim: None, context: None }
    }

    /// Reads a replay file, in either encoding, of any game in the catalogue.
    pub fn read(catalogue: &Catalogue, bytes: &[u8]) -> Result<Self, Refusal> {
        let replay = if COMPACT.matches(bytes) {
            Self::from_compact(catalogue, bytes)
        } else {
            Self::from_json(catalogue, bytes)
        }?;
        Claim::check(replay.claim.as_ref())?;
        Ok(replay)
    }

    fn from_compact(catalogue: &Catalogue, bytes: &[u8]) -> Result<Self, Refusal> {
        check_size(bytes.len(), MAX_REPLAY_BYTES)?;
        let (session, body) = match WITH_SESSION.body(bytes)? {
            (2, body) if cfg!(not(target_family = "wasm")) => {
                let (session, body): (String, _) = crate::binary::decode_start(body)?;
                (Some(json::read_text(&session)?), body)
            }
            (_, body) => (None, body),
        };
        let (rules, _) = crate::binary::decode_start(body)?;
        let (rules, seed, setup, inputs, claim, context): CompactV1 =
            COMPACT.decode(body).or_else(|unreadable| {
                catalogue.check_version(rules).map_err(Refusal::from).and(Err(unreadable))
            })?;
        // Both encodings must allow the same setups, and mean the same by them.
        let setup = catalogue.get(setup.game(), rules)?.check_setup(setup)?;
        let inputs = inputs.checked_for(setup.game())?;
        let context = context.map(|context| Context { session, ..context.thaw() });
        Ok(Self { rules, seed, setup, inputs, claim: claim.thaw(), context })
    }

    fn from_json(catalogue: &Catalogue, bytes: &[u8]) -> Result<Self, Refusal> {
        // The limits are on what the file says, not on how it is laid out.
        let said = match bytes.len() {
            size @ ..=MAX_REPLAY_BYTES => size,
            ..=Self::MAX_FILE_BYTES => {
                bytes.iter().filter(|&&byte| byte != 0 && !byte.is_ascii_whitespace()).count()
            }
            size => size,
        };
        check_size(said, MOST_JSON_FILE_BYTES)?;
        let text = text::decode(bytes)?;
        let file: File<String, Verbatim<'_>, WrittenLog<'_>> = json::read_text(&text)
            .map_err(|unreadable| Heading::newer_rules(catalogue, &text).unwrap_or(unreadable))?;
        let File { rules, game, seed, setup, inputs, claim, context } = file;
        let ruleset = catalogue.named(&game, Some(rules))?;
        if ruleset.manifest().game.is_of_first_release() {
            check_size(said, MAX_REPLAY_BYTES)?;
        }
        let setup = ruleset.read_setup(Part::new(&text, setup.text(), "setup"))?;
        let inputs = inputs.read(&text, setup.game())?.in_names_of(ruleset.manifest())?;
        Ok(Self { rules, seed, setup, inputs, claim, context })
    }

    /// The compact form.
    pub fn to_compact(&self) -> Vec<u8> {
        let fields: CompactV1 = (
            self.rules,
            self.seed,
            self.setup.clone(),
            self.inputs.clone(),
            Stored::freeze(&self.claim),
            Stored::freeze(&self.context),
        );
        match self.session() {
            Some(session) => WITH_SESSION.encode(&(serde_json::json!(session).to_string(), fields)),
            None => COMPACT.encode(&fields),
        }
    }

    /// What its rules knew beyond the seed and the setup.
    pub fn session(&self) -> Option<&SessionContext> {
        self.context.as_ref()?.session.as_deref().filter(|_| cfg!(not(target_family = "wasm")))
    }
}

impl Heading {
    /// The refusal for a document that names rules which are newer than the catalogue's. That is why it can't be read.
    pub fn newer_rules(catalogue: &Catalogue, document: &str) -> Option<Refusal> {
        let Self { game, rules } = json::read_text(document).ok()?;
        let rules = rules.filter(|&rules| rules > 0)?.try_into().unwrap_or(u32::MAX);
        let refusal = catalogue.named(&game.unwrap_or_default(), Some(rules)).err()?;
        (refusal.code == Code::UnsupportedRules).then_some(refusal)
    }
}

pub(crate) fn check_size(bytes: usize, most: usize) -> Result<(), Refusal> {
    if bytes > most {
        let limits =
            "a replay has at most 1 MiB, or 8 MiB in a JSON file of a studio's own game, and this has more";
        return Err(Refusal::new(Code::TooLarge, limits));
    }
    Ok(())
}

impl Serialize for Replay {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let file = File::<&GameId, _, _> {
            rules: self.rules,
            game: self.setup.game(),
            seed: self.seed,
            setup: &self.setup,
            inputs: &self.inputs,
            claim: self.claim.clone(),
            context: self.context.clone(),
        };
        file.serialize(serializer)
    }
}

impl JsonSchema for Replay {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        <File>::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        <File>::json_schema(generator)
    }
}
