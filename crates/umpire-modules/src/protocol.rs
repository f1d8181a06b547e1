//! What a host and a runner say to each other: a list of steps on one line of JSON, and one line in answer.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// One thing for a runner to do.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Step<'a> {
    /// Keeps some code under a name.
    Load(Cow<'a, str>, Form, Cow<'a, str>),
    /// Makes a fresh instance of the code with this name, whose stream has this key. The other steps are for that one.
    Create(Cow<'a, str>, [u32; 8]),
    /// It has the setup, and what the rules are given of the player and the day.
    Init(Cow<'a, str>, Option<Cow<'a, str>>),
    /// Ticks until the game has had this many in all, or is over.
    Tick(u64),
    /// Asks whether an input would be refused. It has the input's time, its verb and its arguments.
    Check(u32, u32, Cow<'a, [i64]>),
    /// Plays inputs. Each is the ticks that are due before it, its time, its verb, how many arguments it has, and those.
    /// One flat list is much quicker to read than a list of lists.
    Play(Cow<'a, [i64]>),
    /// The dealer's reply to the next input that is played.
    Reply(Cow<'a, str>),
    /// Gives a request to one function of a fresh instance, as `Create` would make it. The present one is left as it is.
    Call(Cow<'a, str>, [u32; 8], Function, Cow<'a, str>),
    Manifest,
    Started,
    Outcome,
    State,
    Timing,
    /// Asks for words for the last input that was applied.
    Describe,
    /// Asks for an SVG of the state.
    Draw,
    /// Asks a studio's program for its games and its build.
    Announce,
}

/// A part of the rules that draws from the hidden seed, and is no part of a play.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Function {
    Deal,
    Settle,
}

/// What a module's code is sent as.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Form {
    /// A script whose value is a function, which evaluates the module afresh and returns its default export.
    Script,
    /// The ES module itself, to be evaluated in a new realm for each instance. Only the embedded runner is sent this.
    Module,
    /// In base64.
    WebAssembly,
}

/// How far a runner got. It stops at a refusal, at a fault, and before an input to a game that is over.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Answer {
    /// How many steps it carried out in full.
    pub(crate) steps: usize,
    /// How many inputs it applied.
    pub(crate) inputs: usize,
    /// How many ticks the instance has had in all.
    pub(crate) ticks: u64,
    pub(crate) over: bool,
    /// One for each step that asks for a text.
    pub(crate) texts: Vec<String>,
    pub(crate) refusal: Option<String>,
    pub(crate) fault: Option<String>,
    /// The stack trace of a script's fault.
    pub(crate) stack: Option<String>,
}

/// A list of steps, as it is written.
pub(crate) struct Request {
    text: Vec<u8>,
    pub(crate) steps: usize,
}

impl Request {
    pub(crate) fn new() -> Self {
        let mut text = Vec::with_capacity(2 << 10);
        text.push(b'[');
        Self { text, steps: 0 }
    }

    pub(crate) fn push(&mut self, step: &Step<'_>) {
        if self.steps > 0 {
            self.text.push(b',');
        }
        serde_json::to_writer(&mut self.text, step).expect("a step is plain data");
        self.steps += 1;
    }

    pub(crate) fn line(&self) -> Vec<u8> {
        [&self.text, b"]\n".as_slice()].concat()
    }
}

impl AsRef<Self> for Request {
    fn as_ref(&self) -> &Self {
        self
    }
}
