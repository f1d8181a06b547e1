//! The replay file: all that is needed to re-simulate one session.

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use umpire_games::{
    GameId, GameKind, Input, RULES_VERSION, Seed, Setup, StateHash,
    catalogue::{Catalogue, Log, NoRules},
    custom::{CustomInput, CustomSetup},
    stored::{Stored, v1},
    wind::Choice,
};

use crate::{
    Code, Instant, MAX_INPUTS, MAX_REPLAY_BYTES, PackedLog, Refusal, SetupFields, binary::Format, json,
    log::check_count, start::custom_game, stored,
};

/// The browser's engine plays only the games with types of their own, and has no room for a second reader.
const READS_CUSTOM_GAMES: bool = cfg!(not(target_family = "wasm"));

const COMPACT: Format = Format { magic: *b"UMPR", version: 1, name: "compact replay" };

/// A finished game, with or without the service's part in it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    pub rules: u32,
    /// For Wind, the hidden seed.
    pub seed: Seed,
    pub setup: Setup,
    pub inputs: Vec<Input>,
    /// In place of `inputs`, for a game that has no types of its own.
    #[doc(hidden)]
    pub custom_inputs: Vec<CustomInput>,
    pub claim: Option<Claim>,
    pub context: Option<Context>,
}

/// What the client says happened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[serde(expecting = "a claim, such as {\"score\": 100}")]
#[non_exhaustive]
pub struct Claim {
    pub score: i64,
    /// Never changes a verdict's status. It shows where a mismatched client went astray.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_INPUTS))]
    pub trail: Option<Vec<TrailPoint>>,
}

impl Claim {
    /// A claim with no trail.
    pub fn new(score: impl Into<i64>) -> Self {
        Self { score: score.into(), trail: None }
    }

    /// Checks the length of a claim's trail.
    #[doc(hidden)]
    pub fn check(claim: Option<&Self>) -> Result<(), Refusal> {
        check_count("trail points", claim.and_then(|claim| claim.trail.as_ref()).map_or(0, Vec::len))
    }
}

/// The client's state once everything up to a millisecond has happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[non_exhaustive]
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
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[non_exhaustive]
pub struct Context {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Instant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Instant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrived_at: Option<Instant>,
    /// Wind: the choices that were committed with moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choices: Option<Vec<Choice>>,
}

impl Context {
    /// The times of a session, and no choices.
    pub fn timed(started_at: Instant, expires_at: Instant, arrived_at: Instant) -> Self {
        Self {
            started_at: Some(started_at),
            expires_at: Some(expires_at),
            arrived_at: Some(arrived_at),
            choices: None,
        }
    }
}

/// A finished game: all that is needed to re-simulate it. Other fields are ignored.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Replay")]
struct File<G = GameKind, S = SetupFields, I = Vec<Input>> {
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

type CompactV1 = (u32, Seed, v1::Setup, PackedLog, Option<stored::Claim>, Option<stored::Context>);

impl Replay {
    /// The most bytes in a file. A file may be indented and in UTF-16, so it gets more room than a request.
    pub const MAX_FILE_BYTES: usize = 8 * MAX_REPLAY_BYTES;

    /// A replay under the newest rules, with no claim and no context.
    pub fn new(seed: Seed, setup: Setup, inputs: Vec<Input>) -> Self {
        let custom_inputs = Vec::new();
        Self { rules: RULES_VERSION, seed, setup, inputs, custom_inputs, claim: None, context: None }
    }

    /// A replay of any game, from its packed log, with no claim and no context.
    #[doc(hidden)]
    pub fn unpacked(rules: u32, seed: Seed, setup: Setup, log: &PackedLog) -> Result<Self, Refusal> {
        let mut replay = Self { rules, ..Self::new(seed, setup, Vec::new()) };
        match replay.log() {
            Log::BuiltIn(_) => replay.inputs = log.unpack()?,
            Log::Custom(_) if READS_CUSTOM_GAMES => replay.custom_inputs = log.unpack_named()?,
            Log::Custom(_) => return Err(NoRules::Game(replay.setup.game_id()).into()),
        }
        Ok(replay)
    }

    /// The inputs, of whatever game.
    #[doc(hidden)]
    pub fn log(&self) -> Log<'_> {
        if let Setup::Custom(_) = self.setup {
            Log::Custom(&self.custom_inputs)
        } else {
            Log::BuiltIn(&self.inputs)
        }
    }

    /// Reads a replay file in either encoding.
    pub fn read(bytes: &[u8]) -> Result<Self, Refusal> {
        Self::read_with(Catalogue::built_in(), bytes)
    }

    /// Reads a replay file of any game in the catalogue.
    #[doc(hidden)]
    pub fn read_with(catalogue: &Catalogue, bytes: &[u8]) -> Result<Self, Refusal> {
        let replay = if COMPACT.matches(bytes) {
            Self::from_compact(bytes)
        } else {
            Self::from_json(catalogue, bytes)
        }?;
        catalogue.get(&replay.setup.game_id(), replay.rules)?;
        check_count("inputs", replay.log().len())?;
        Claim::check(replay.claim.as_ref())?;
        Ok(replay)
    }

    fn from_compact(bytes: &[u8]) -> Result<Self, Refusal> {
        check_size(bytes.len())?;
        let (_, body) = COMPACT.body(bytes)?;
        // Newer rules may bring games and inputs that we can't read, and then the version is the real cause.
        let (rules, _) = crate::binary::decode_start(body)?;
        Self::from_compact_v1(body).map_err(|error| Refusal::check_rules(rules).err().unwrap_or(error))
    }

    fn from_compact_v1(body: &[u8]) -> Result<Self, Refusal> {
        let (rules, seed, setup, log, claim, context): CompactV1 = COMPACT.decode(body)?;
        // Both encodings must allow the same setups, and mean the same by them.
        let setup = match setup.thaw() {
            Setup::Custom(setup) if !READS_CUSTOM_GAMES => {
                return Err(NoRules::Game(setup.game().clone()).into());
            }
            Setup::Custom(setup) => Setup::Custom(CustomSetup::new(setup.game().clone(), setup.fields())?),
            setup => SetupFields::from(&setup).for_game(setup.game())?,
        };
        Ok(Self { claim: claim.thaw(), context: context.thaw(), ..Self::unpacked(rules, seed, setup, &log)? })
    }

    fn from_json(catalogue: &Catalogue, bytes: &[u8]) -> Result<Self, Refusal> {
        // The limit is on what the file says, not on how it is laid out.
        if bytes.len() > MAX_REPLAY_BYTES {
            let said = || bytes.iter().filter(|&&byte| byte != 0 && !byte.is_ascii_whitespace()).count();
            check_size(if bytes.len() > Self::MAX_FILE_BYTES { bytes.len() } else { said() })?;
        }
        let game = match json::read::<File>(bytes) {
            Ok(File { rules, game, seed, setup, inputs, claim, context }) => {
                catalogue.get(&game.into(), rules)?;
                return Ok(Self { rules, claim, context, ..Self::new(seed, setup.for_game(game)?, inputs) });
            }
            Err(error) => custom_game(catalogue, bytes, error)?.game.clone(),
        };
        if !READS_CUSTOM_GAMES {
            return Err(NoRules::Game(game).into());
        }
        let File { rules, seed, setup, inputs, claim, context, .. } =
            json::read::<File<GameId, Map<String, Value>, Vec<CustomInput>>>(bytes)?;
        let setup = Setup::Custom(CustomSetup::new(game, setup)?);
        Ok(Self { rules, seed, setup, inputs: Vec::new(), custom_inputs: inputs, claim, context })
    }

    /// The compact form.
    pub fn to_compact(&self) -> Vec<u8> {
        let fields: CompactV1 = (
            self.rules,
            self.seed,
            Stored::freeze(&self.setup),
            PackedLog::of(self.log()),
            Stored::freeze(&self.claim),
            Stored::freeze(&self.context),
        );
        COMPACT.encode(&fields)
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<(), Refusal> {
    if bytes > MAX_REPLAY_BYTES {
        return Err(Refusal::new(Code::TooLarge, "a replay has at most 1 MiB, and this has more"));
    }
    Ok(())
}

impl Serialize for Replay {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let file = File {
            rules: self.rules,
            game: self.setup.game_id(),
            seed: self.seed,
            setup: &self.setup,
            inputs: self.log(),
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
