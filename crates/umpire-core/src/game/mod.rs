//! What a game is to the rest of Umpire. A built-in game and a studio's module are the same kind of thing.

mod catalogue;
mod id;
mod input;
mod json_text;
mod manifest;
mod outcome;
mod random;
mod ruleset;
mod seed;
mod session;
mod setup;
mod state_hash;
mod version;

pub use catalogue::{Catalogue, NoRules};
pub use id::{GameId, GameName};
pub use input::{Choice, Input, InputError, InvalidInput, MOST_ARGUMENTS, MOST_CHOICES, NamedInput};
pub use json_text::JsonText;
pub use manifest::{Argument, Manifest, Online, Secrecy, Verb};
pub use outcome::{Fact, Outcome};
pub use random::Stream;
pub use ruleset::{Play, Ruleset, Timing};
pub use seed::{BadHex, Seed};
pub use session::{Given, KnownPlayer, Opening, SessionContext, SessionRules};
pub use setup::{Setup, SetupError, SetupFields, named_setup};
pub use state_hash::StateHash;
pub use version::{GameVersion, Runtime};
