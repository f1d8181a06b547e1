//! Write a game's rules in Rust, as a WebAssembly module for Umpire.
//!
//! Implement [`Game`], pass the type to [`export!`], and build a `cdylib` for `wasm32-unknown-unknown`.
//! `examples/dice` in Umpire's repository is a whole game, and `examples/safe` has a save and a secret.

#[doc(hidden)]
pub mod exports;
mod random;
mod session;

use std::ops::RangeInclusive;

pub use random::Random;
use serde::{Serialize, de::DeserializeOwned};
pub use serde_json::{Value, json};
pub use session::{End, Player, Start};

/// A game in progress. Its JSON is the state that a page draws, and that the state hash is taken of.
pub trait Game: Serialize + Sized + 'static {
    /// 1 to 32 lower-case letters, digits, `-` and `_`.
    const NAME: &str;
    const INPUTS: &[Verb];
    /// How a game that moves by itself keeps time.
    const TICKS: Option<Ticks> = None;
    /// A new player's save, as a JSON object. With one, [`Self::settle`] runs after each play.
    const SAVE: Option<&str> = None;
    /// The assets that [`Self::start`] may see.
    const READS: &[&str] = &[];
    /// The verbs whose inputs are paid for before they are applied.
    const ONLINE: &[&str] = &[];
    /// The verbs whose inputs [`Self::deal`] answers.
    const DEALT: &[&str] = &[];

    /// What the player chooses before the game. A setup that can't be read as this is refused.
    type Setup: DeserializeOwned;
    /// A struct of whole numbers and booleans, one of which is `score`.
    type Outcome: Serialize;

    /// Deals a game, or refuses the setup.
    fn init(_setup: Self::Setup, _random: &mut Random) -> Result<Self, InvalidInput> {
        unimplemented!("a game needs `init` or `start`")
    }

    /// In place of `init`, for a game that looks at the player or the day, or charges for something.
    fn start(setup: Self::Setup, _start: &mut Start, random: &mut Random) -> Result<Self, InvalidInput> {
        Self::init(setup, random)
    }

    /// Refuses an input before `apply` is given it. That is cheaper for a page than a refusal by `apply`, after which
    /// it has to play the log again.
    fn check(&self, _input: Input<'_>) -> Result<(), InvalidInput> {
        Ok(())
    }

    /// Takes an input, or refuses it. Whatever it changed before refusing is undone.
    fn apply(&mut self, input: Input<'_>, random: &mut Random) -> Result<(), InvalidInput>;

    /// In place of `apply`, for an input that the dealer has answered.
    fn apply_reply(
        &mut self,
        input: Input<'_>,
        _reply: Value,
        random: &mut Random,
    ) -> Result<(), InvalidInput> {
        self.apply(input, random)
    }

    /// The dealer, which only the service runs. It is given all the inputs of its verbs so far, and replies to each.
    ///
    /// `random` draws from the hidden seed, from its beginning at every call. A reply must not depend on a later input.
    fn deal(_setup: Self::Setup, _inputs: &[Input<'_>], _random: &mut Random) -> Vec<Value> {
        unimplemented!("a game with `DEALT` needs `deal`")
    }

    /// Changes the save in place, and gives an object of further facts. `random` draws from the hidden seed.
    fn settle(_save: &mut Value, _end: End<Self::Setup>, _random: &mut Random) -> Value {
        json!({})
    }

    /// Plays one tick.
    fn tick(&mut self, _random: &mut Random) {}

    /// Whether the game has ended. Any input after that is invalid.
    fn is_over(&self) -> bool {
        false
    }

    /// The outcome, if the game were to end now.
    fn outcome(&self) -> Self::Outcome;

    /// For a game of keeping time: how far off each tap was. Umpire then looks for bots in that.
    fn timing(&self) -> Option<Timing> {
        None
    }

    /// Words for the input that has just been applied, which staff and testers are shown.
    fn describe(&self, _input: Input<'_>) -> String {
        String::new()
    }

    /// An SVG of the game, for the same.
    fn draw(&self) -> String {
        String::new()
    }
}

/// How well the player has kept time.
pub struct Timing {
    /// The furthest from its moment that a tap still counts.
    pub window_ms: u16,
    /// Each tap's time less its moment, in the order played, with one for each chord.
    pub errors_ms: Vec<i16>,
}

/// A kind of input, and the name and range of each of its arguments.
pub struct Verb(pub &'static str, pub &'static [(&'static str, RangeInclusive<i64>)]);

/// The clock of a game that moves by itself.
pub struct Ticks {
    pub every_us: u32,
    /// Whether the game goes on ticking after the last input, until it is over.
    pub plays_on: bool,
}

/// One of the player's inputs.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// Whole milliseconds of game time.
    pub at: u32,
    pub verb: &'static str,
    /// The verb's arguments in order, each within its range.
    pub values: &'a [i64],
}

/// Why the rules refuse a setup or an input.
#[derive(Debug)]
pub struct InvalidInput(pub String);

impl From<&str> for InvalidInput {
    fn from(reason: &str) -> Self {
        Self(reason.to_owned())
    }
}

/// Gives a [`Game`] the exports that Umpire calls.
#[macro_export]
macro_rules! export {
    ($game:ty) => {
        $crate::export! { @functions
            umpire_manifest() => $crate::exports::manifest::<$game>;
            umpire_buffer(length) => $crate::exports::buffer;
            umpire_init(length) => $crate::exports::init::<$game>;
            umpire_check(at, verb) => $crate::exports::check::<$game>;
            umpire_apply(at, verb) => $crate::exports::apply::<$game>;
            umpire_tick() => $crate::exports::tick::<$game>;
            umpire_outcome() => $crate::exports::outcome::<$game>;
            umpire_state() => $crate::exports::state::<$game>;
            umpire_timing() => $crate::exports::timing::<$game>;
            umpire_describe() => $crate::exports::describe::<$game>;
            umpire_draw() => $crate::exports::draw::<$game>;
            umpire_given(length) => $crate::exports::given;
            umpire_started() => $crate::exports::started;
            umpire_reply(length) => $crate::exports::reply;
            umpire_deal(length) => $crate::exports::deal::<$game>;
            umpire_settle(length) => $crate::exports::settle::<$game>;
            umpire_message() => $crate::exports::message;
        }
    };
    (@functions $($name:ident($($parameter:ident),*) => $function:expr;)+) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: u32),*) -> usize {
            $function($($parameter),*)
        }
    )+};
}
