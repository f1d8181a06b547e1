//! A replay as a list of what happened, which the trace prints and the report draws.

use std::any::Any;

use serde::Serialize;
use serde_json::{Value, json};
use umpire_core::Replay;
use umpire_games::{
    StateHash,
    catalogue::{Catalogue, InvalidInput},
    custom::CustomInput,
};

use crate::{games::explainer_of, text::safe};

/// An input and what it did, or something that time alone brought.
#[derive(Serialize)]
pub struct Step {
    pub at: u32,
    #[serde(rename = "do")]
    pub verb: String,
    /// The index in the log, if this is an input.
    pub input: Option<usize>,
    /// The fields that are particular to the game, as a JSON object.
    #[serde(flatten)]
    fields: Option<Value>,
    /// The same, in the game's own type, for its drawing.
    #[serde(skip)]
    detail: Option<Box<dyn Any>>,
    /// The score so far.
    pub score: u32,
    /// The state's hash after the step, as a trail holds it.
    hash: StateHash,
    /// The step in words.
    pub text: String,
    /// Lines of text that picture the game after the step, if it has such a picture.
    #[serde(skip)]
    pub picture: Vec<String>,
}

/// A game's score and state hash.
pub(crate) type State = (u32, StateHash);

impl Step {
    pub(crate) fn timed((score, hash): State, at: u32, verb: &str, text: String) -> Self {
        let verb = verb.to_owned();
        Self { at, verb, input: None, fields: None, detail: None, score, hash, text, picture: Vec::new() }
    }

    /// The step of the input at `index`. `what` names it, and `effect` says what it did, or is empty.
    pub(crate) fn input(state: State, index: usize, input: &CustomInput, what: String, effect: &str) -> Self {
        let text = if effect.is_empty() { what } else { format!("{what}: {effect}") };
        Self { input: Some(index), ..Self::timed(state, input.at, &input.verb, text) }
    }

    pub(crate) fn with_detail(self, detail: impl Serialize + 'static) -> Self {
        Self { fields: Some(json!(detail)), detail: Some(Box::new(detail)), ..self }
    }

    pub(crate) fn detail<T: 'static>(&self) -> Option<&T> {
        self.detail.as_ref()?.downcast_ref()
    }
}

/// Turns one play's inputs into steps.
pub(crate) trait Narrator {
    fn state(&self) -> State;

    /// Applies a valid input, and adds whatever happened up to and with it.
    fn play(&mut self, index: usize, input: &CustomInput, steps: &mut Vec<Step>) -> anyhow::Result<()>;

    /// Ends the log, and adds whatever follows from that.
    fn play_out(&mut self, _steps: &mut Vec<Step>) {}

    /// An input in words.
    fn name(&self, input: &CustomInput) -> String {
        let arguments = input.arguments.iter().map(|(name, value)| format!(" {name} {value}"));
        safe(input.verb.clone() + &arguments.collect::<String>())
    }

    /// The step of an input that has just been applied.
    fn step(&self, index: usize, input: &CustomInput, effect: &str) -> Step {
        Step::input(self.state(), index, input, self.name(input), effect)
    }
}

/// The steps of a replay. An invalid input is a step, and no later input is played.
pub fn of(catalogue: &Catalogue, replay: &Replay) -> anyhow::Result<Vec<Step>> {
    let game = replay.setup.game_id();
    let ruleset = catalogue.get(&game, replay.rules)?;
    // Known beforehand, so that an invalid input doesn't move the clock.
    let invalid = umpire_verify::play(ruleset, replay, replay.log())?.invalid;
    let mut narrator = explainer_of(&game).narrator(ruleset.deal(&replay.seed, &replay.setup)?);
    let mut steps = Vec::new();
    for (index, input) in replay.log().named().enumerate() {
        if let Some(InvalidInput { reason, .. }) = invalid.as_ref().filter(|invalid| invalid.index == index) {
            let effect = format!("INVALID, {}; the log is not played from here on", safe(reason));
            steps.push(narrator.step(index, &input, &effect).with_detail(json!({"invalid": reason})));
            break;
        }
        narrator.play(index, &input, &mut steps)?;
    }
    narrator.play_out(&mut steps);
    Ok(steps)
}
