//! A replay as a list of what happened, which the trace prints and the report draws.

use std::any::Any;

use serde::Serialize;
use serde_json::{Value, json};
use umpire_core::{
    Catalogue, Input, InputError, InvalidInput, NamedInput, Refusal, Replay, StateHash, words::safe,
};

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
pub type State = (u32, StateHash);

/// An input as the log has it.
pub struct Logged<'a> {
    index: usize,
    pub(crate) named: &'a NamedInput,
}

impl Step {
    pub(crate) fn timed((score, hash): State, at: u32, verb: &str, text: String) -> Self {
        let verb = verb.to_owned();
        Self { at, verb, input: None, fields: None, detail: None, score, hash, text, picture: Vec::new() }
    }

    pub(crate) fn with_detail(self, detail: impl Serialize + 'static) -> Self {
        Self { fields: Some(json!(detail)), detail: Some(Box::new(detail)), ..self }
    }

    pub(crate) fn detail<T: 'static>(&self) -> Option<&T> {
        self.detail.as_ref()?.downcast_ref()
    }
}

/// Turns one play's inputs into steps.
pub trait Narrator {
    fn state(&self) -> State;

    /// Applies a valid input, and adds whatever happened up to and with it.
    fn play(&mut self, logged: &Logged<'_>, input: &Input, steps: &mut Vec<Step>) -> Result<(), InputError>;

    /// Ends the log, and adds whatever follows from that.
    fn play_out(&mut self, _steps: &mut Vec<Step>) {}

    /// An input in words.
    fn name(&self, input: &NamedInput) -> String {
        let arguments = input.arguments.iter().map(|(name, value)| format!(" {name} {value}"));
        safe(input.verb.clone() + &arguments.collect::<String>())
    }

    /// The step of an input that has just been applied. `effect` says what it did, or is empty.
    fn step_of(&self, &Logged { index, named }: &Logged<'_>, effect: &str) -> Step {
        let text =
            if effect.is_empty() { self.name(named) } else { format!("{}: {effect}", self.name(named)) };
        Step { input: Some(index), ..Step::timed(self.state(), named.at, &named.verb, text) }
    }
}

/// The steps of a replay. An invalid input is a step, and no later input is played.
pub fn of(catalogue: &Catalogue, replay: &Replay) -> Result<Vec<Step>, Refusal> {
    let ruleset = &*replay.ruleset(catalogue)?;
    // Known beforehand, so that an invalid input doesn't move the clock.
    let invalid = replay.play(catalogue)?.invalid;
    let mut narrator = crate::game(replay.setup.game()).narrator(ruleset, &replay.seed, &replay.setup)?;
    let mut steps = Vec::new();
    for (index, named) in replay.inputs.named().iter().enumerate() {
        let logged = Logged { index, named };
        if let Some(InvalidInput { reason, .. }) = invalid.as_ref().filter(|invalid| invalid.index == index) {
            let effect = format!("INVALID, {}; the log is not played from here on", safe(reason));
            steps.push(narrator.step_of(&logged, &effect).with_detail(json!({"invalid": reason.0})));
            break;
        }
        let played =
            ruleset.manifest().resolve(named).and_then(|input| narrator.play(&logged, &input, &mut steps));
        played.map_err(|reason| Refusal::malformed(reason.0))?;
    }
    narrator.play_out(&mut steps);
    Ok(steps)
}
