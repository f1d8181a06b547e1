//! Reads and checks what a module says of itself.

use serde::Deserialize;
use serde_json::{Map, Value};
use umpire_core::{GameId, Input, JsonText, MAX_AMOUNT, MOST_ARGUMENTS, Manifest, Online};

use crate::fault::excerpt;

/// The input that ends any module's game.
pub(crate) const QUIT: &str = "quit";
/// The second has saves and online inputs.
const INTERFACES: std::ops::RangeInclusive<u32> = 1..=2;
const MOST_READS: usize = 64;
const MOST_VERBS: usize = 64;
const TICK_US: std::ops::RangeInclusive<u32> = 1_000..=60_000_000;

/// A module's manifest, with what only its driver needs.
#[derive(Clone)]
pub(crate) struct Description {
    /// Its verbs are in the module's order. `quit` is added after them, unless it is among them.
    pub(crate) manifest: Manifest,
    /// How many of the verbs the module listed.
    pub(crate) own_verbs: usize,
    pub(crate) plays_on: bool,
    /// Whether it was built to play the same in every engine.
    pub(crate) is_portable: bool,
    /// A new player's, if the game keeps one.
    pub(crate) save: Option<JsonText>,
    pub(crate) settles: bool,
}

#[derive(Deserialize)]
struct Heading {
    interface: u32,
}

#[derive(Deserialize)]
struct Fields {
    name: String,
    inputs: Map<String, Value>,
    tick_us: Option<u32>,
    #[serde(default)]
    plays_on: bool,
    #[serde(default)]
    portable: bool,
    save: Option<Value>,
    #[serde(default)]
    reads: Vec<String>,
    #[serde(default)]
    online: Vec<String>,
    #[serde(default)]
    dealer: Vec<String>,
    #[serde(default)]
    settles: bool,
}

impl Description {
    pub(crate) fn read(text: &str, rules: u32) -> Result<Self, String> {
        let unreadable = |error: serde_json::Error| excerpt(&error.to_string());
        let Heading { interface } = serde_json::from_str(text).map_err(unreadable)?;
        if !INTERFACES.contains(&interface) {
            return Err(format!("it has interface {interface}, and this build of Umpire runs 1 and 2"));
        }
        let Fields { name, inputs, tick_us, plays_on, portable, save, reads, online, dealer, settles } =
            serde_json::from_str(text).map_err(unreadable)?;
        let mut manifest = Manifest::new(game_named(&name)?, rules);
        if tick_us.is_some_and(|tick_us| !TICK_US.contains(&tick_us)) {
            return Err("a tick takes from 1 ms to a minute".to_owned());
        }
        manifest.tick_us = tick_us;
        if inputs.len() > MOST_VERBS {
            return Err(format!("it has {} verbs, and {MOST_VERBS} is the most", inputs.len()));
        }
        for (verb, arguments) in &inputs {
            check_name("verb", verb)?;
            manifest =
                with_verb(manifest, verb, arguments).map_err(|problem| format!("{verb}: {problem}"))?;
        }
        if !inputs.contains_key(QUIT) {
            manifest = manifest.verb(QUIT, &[]);
        }
        for (verbs, why) in [(online, Online::Priced), (dealer, Online::Dealt)] {
            for verb in verbs {
                let marked = manifest.set_online(&verb, why).filter(|()| verb != QUIT);
                marked.ok_or_else(|| {
                    format!("{:?} can't be online: it is `quit`, or no verb", excerpt(&verb))
                })?;
            }
        }
        if reads.len() > MOST_READS || reads.iter().any(|asset| asset.len() > 32) {
            return Err(format!("it reads at most {MOST_READS} assets, with names of at most 32 characters"));
        }
        manifest.reads = reads;
        Ok(Self {
            manifest,
            own_verbs: inputs.len(),
            plays_on: plays_on && tick_us.is_some(),
            is_portable: portable,
            save: save.as_ref().map(JsonText::save).transpose()?,
            settles,
        })
    }

    /// Whether a replay needs more than its ticket to be settled, whatever `init` looks at.
    pub(crate) fn needs_session(&self) -> bool {
        self.settles || self.manifest.verbs().iter().any(|verb| verb.online.is_some())
    }

    pub(crate) fn is_dealt(&self, input: &Input) -> bool {
        self.manifest.online(input) == Some(Online::Dealt)
    }
}

fn game_named(name: &str) -> Result<GameId, String> {
    match name.parse::<GameId>()? {
        game if game.is_of_first_release() => Err(format!("{game} is the name of a built-in game")),
        game if game.name() != name => Err(format!("a game's name is in lower case, as in {game}")),
        game => Ok(game),
    }
}

fn with_verb(manifest: Manifest, verb: &str, arguments: &Value) -> Result<Manifest, String> {
    let arguments = arguments.as_object().ok_or("its arguments are not an object")?;
    let most = if verb == QUIT { 0 } else { MOST_ARGUMENTS };
    if arguments.len() > most {
        return Err(format!("it has {} arguments, and {most} is the most", arguments.len()));
    }
    let mut ranges = Vec::new();
    for (name, range) in arguments {
        check_name("argument", name)?;
        if matches!(name.as_str(), "at" | "do") {
            return Err(format!("`{name}` is a field of every input, so it can't be an argument"));
        }
        match <[i64; 2]>::deserialize(range) {
            Ok([low, high]) if -MAX_AMOUNT <= low && low <= high && high <= MAX_AMOUNT => {
                ranges.push((name.as_str(), low..=high));
            }
            _ => return Err(format!("the range of {name} is not two whole numbers, the lower first")),
        }
    }
    Ok(manifest.verb(verb, &ranges))
}

/// Checks the name of a verb, an argument or a fact.
pub(crate) fn check_name(what: &str, name: &str) -> Result<(), String> {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain && name.len() <= 32 {
        return Ok(());
    }
    let name: String = name.chars().take(40).collect();
    Err(format!("the {what} {name:?} is not named with 1 to 32 letters, digits and _, from a letter"))
}
