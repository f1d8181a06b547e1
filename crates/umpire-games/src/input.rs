//! What a player does, and why a game may refuse it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    GameKind,
    custom::{CustomInput, by_name},
};

/// One line of an input log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Fields", into = "Fields")]
pub struct Input {
    /// Whole milliseconds of game time.
    pub at: u32,
    pub action: Action,
}

/// What was done. Arguments are wider than any game allows, so that a log with a wrong one can be stored,
/// rejected and explained.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    Press { lane: i32 },
    Release { lane: i32 },
    Quit,
    Start { level: i32 },
    Shoot { angle: i32 },
    Swap,
    Steady,
    Push,
}

impl Action {
    /// The input that does this at `at`.
    pub const fn at(self, at: u32) -> Input {
        Input { at, action: self }
    }

    /// The value of `do` in JSON.
    pub fn name(self) -> &'static str {
        Fields::from(self.at(0)).verb.name()
    }
}

/// Why an input can't be part of an honest log. A refused input changes nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    #[error("its time is before {previous} ms, which the game has already reached")]
    TimeWentBack { previous: u32 },
    #[error("`{action}` is not an input of {game}")]
    OtherGame { action: &'static str, game: GameKind },
    #[error("lane {0} is not one of 0 to 3")]
    Lane(i32),
    #[error("angle {0} is not within -800 to 800")]
    Angle(i32),
    #[error("level {level} is not open: the highest open level is {open}")]
    LevelNotOpen { level: i32, open: u16 },
    #[error("the last shot is in flight until {until} ms")]
    InFlight { until: u64 },
    #[error("there is no attempt under way to shoot in")]
    NoAttempt,
    #[error("an attempt is already under way")]
    AttemptUnderWay,
    #[error("a session has at most five attempts")]
    TooManyAttempts,
    #[error("the session has already ended")]
    AfterEnd,
}

impl InputError {
    /// Checks that `input` doesn't go back before `now`.
    #[inline]
    pub(crate) fn check_order(now: u32, input: Input) -> Result<(), Self> {
        if input.at < now { Err(Self::TimeWentBack { previous: now }) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn other_game(action: Action, game: GameKind) -> Self {
        Self::OtherGame { action: action.name(), game }
    }
}

crate::named_enum!(Verb as "input" {
    Press = "press",
    Release = "release",
    Quit = "quit",
    Start = "start",
    Shoot = "shoot",
    Swap = "swap",
    Steady = "steady",
    Push = "push",
});

/// One line of an input log.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an input, such as {\"at\": 1203, \"do\": \"press\", \"lane\": 2}")]
struct Fields {
    /// Whole milliseconds of game time.
    #[schemars(range(max = u32::MAX))]
    at: u32,
    #[serde(rename = "do")]
    verb: Verb,
    /// For `press` and `release`: 0 to 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lane: Option<i32>,
    /// For `start`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    level: Option<i32>,
    /// For `shoot`, in tenths of a degree: -800 is leftmost, 0 is vertical and 800 is rightmost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    angle: Option<i32>,
}

impl TryFrom<Fields> for Input {
    type Error = String;

    fn try_from(Fields { at, verb, lane, level, angle }: Fields) -> Result<Self, String> {
        let need = |value: Option<i32>, field| {
            value.ok_or_else(|| format!("the `{verb}` at {at} ms has no `{field}`"))
        };
        let action = match verb {
            Verb::Press => Action::Press { lane: need(lane, "lane")? },
            Verb::Release => Action::Release { lane: need(lane, "lane")? },
            Verb::Quit => Action::Quit,
            Verb::Start => Action::Start { level: need(level, "level")? },
            Verb::Shoot => Action::Shoot { angle: need(angle, "angle")? },
            Verb::Swap => Action::Swap,
            Verb::Steady => Action::Steady,
            Verb::Push => Action::Push,
        };
        Ok(action.at(at))
    }
}

impl From<Input> for Fields {
    fn from(Input { at, action }: Input) -> Self {
        let bare = |verb| Self { at, verb, lane: None, level: None, angle: None };
        match action {
            Action::Press { lane } => Self { lane: Some(lane), ..bare(Verb::Press) },
            Action::Release { lane } => Self { lane: Some(lane), ..bare(Verb::Release) },
            Action::Quit => bare(Verb::Quit),
            Action::Start { level } => Self { level: Some(level), ..bare(Verb::Start) },
            Action::Shoot { angle } => Self { angle: Some(angle), ..bare(Verb::Shoot) },
            Action::Swap => bare(Verb::Swap),
            Action::Steady => bare(Verb::Steady),
            Action::Push => bare(Verb::Push),
        }
    }
}

impl From<Input> for CustomInput {
    fn from(input: Input) -> Self {
        let Fields { at, verb, lane, level, angle } = input.into();
        let arguments = [("lane", lane), ("level", level), ("angle", angle)].into_iter();
        let arguments = arguments.filter_map(|(name, value)| Some((name, value?.into())));
        Self { at, verb: verb.name().to_owned(), arguments: by_name(arguments) }
    }
}

impl TryFrom<&CustomInput> for Input {
    type Error = String;

    fn try_from(input: &CustomInput) -> Result<Self, String> {
        let argument = |name| input.arguments.get(name).and_then(|&value| value.try_into().ok());
        let verb = input.verb.parse::<Verb>().map_err(|unknown| unknown.to_string())?;
        let fields = Fields {
            at: input.at,
            verb,
            lane: argument("lane"),
            level: argument("level"),
            angle: argument("angle"),
        };
        fields.try_into()
    }
}
