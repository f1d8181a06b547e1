//! What the exported functions do. Umpire's docs/modules.md describes each.

use std::{any::Any, cell::RefCell};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{End, Game, Input, InvalidInput, Random, Start, Verb, session::new_save};

const REFUSED: usize = 2;

thread_local! {
    /// A game and its [`Random`]. A static can't name the game's type.
    static PLAY: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
    static START: RefCell<Option<Start>> = const { RefCell::new(None) };
    /// The dealer's, to the next input.
    static REPLY: RefCell<Option<Value>> = const { RefCell::new(None) };
    /// The time, verb and arguments of the last input that was applied.
    static LAST_INPUT: RefCell<Option<(u32, &'static str, Vec<i64>)>> = const { RefCell::new(None) };
    static FROM_HOST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static TO_HOST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Puts a text where the host can read it, and returns the address.
fn give(text: &str) -> usize {
    TO_HOST.with_borrow_mut(|bytes| {
        *bytes = [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
        bytes.as_ptr().expose_provenance()
    })
}

fn give_json(value: &impl Serialize) -> usize {
    give(&serde_json::to_string(value).expect("the state and the outcome can be written as JSON"))
}

fn with_play<G: Game, T>(act: impl FnOnce(&mut G, &mut Random) -> T) -> T {
    PLAY.with_borrow_mut(|play| {
        let play = play.as_mut().and_then(|play| play.downcast_mut::<(G, Random)>());
        let (game, random) = play.expect("the game has been dealt");
        act(game, random)
    })
}

fn status<G: Game>(result: Result<(), InvalidInput>) -> usize {
    match result {
        Ok(()) => with_play(|game: &mut G, _| game.is_over().into()),
        Err(InvalidInput(reason)) => {
            MESSAGE.set(reason);
            REFUSED
        }
    }
}

pub fn manifest<G: Game>() -> usize {
    let verb = |Verb(name, arguments): &Verb| {
        let ranges = arguments.iter().map(|(name, range)| (*name, json!([range.start(), range.end()])));
        ((*name).to_owned(), ranges.collect::<Value>())
    };
    let inputs: Map<String, Value> = G::INPUTS.iter().map(verb).collect();
    let mut manifest = json!({"interface": 1, "name": G::NAME, "inputs": inputs});
    if G::SAVE.is_some() {
        manifest["save"] = new_save::<G>();
        manifest["settles"] = true.into();
    }
    for (key, names) in
        [("reads", G::READS), ("online", &[G::ONLINE, G::DEALT].concat()), ("dealer", G::DEALT)]
    {
        if !names.is_empty() {
            manifest[key] = names.into();
        }
    }
    // Older hosts can still play a game that needs nothing more.
    if ["save", "reads", "online"].iter().any(|key| manifest.get(key).is_some()) {
        manifest["interface"] = 2.into();
    }
    if let Some(ticks) = G::TICKS {
        manifest["tick_us"] = ticks.every_us.into();
        manifest["plays_on"] = ticks.plays_on.into();
    }
    give_json(&manifest)
}

pub fn buffer(length: u32) -> usize {
    FROM_HOST.with_borrow_mut(|bytes| {
        bytes.resize(length as usize, 0);
        bytes.as_mut_ptr().expose_provenance()
    })
}

/// Takes a key and a text from the host. This is the first call that runs the game's own code.
fn begin() -> (Random, Vec<u8>) {
    // A panic ends in a trap, which has no words of its own.
    std::panic::set_hook(Box::new(|panic| MESSAGE.set(panic.to_string())));
    let bytes = FROM_HOST.take();
    let (key, text) = bytes.split_first_chunk().expect("the host gives a key");
    (Random::new(*key), text.to_vec())
}

pub fn given(_length: u32) -> usize {
    START.set(Some(serde_json::from_slice(&FROM_HOST.take()).expect("the host gives a player and a day")));
    0
}

pub fn started() -> usize {
    START.with_borrow(|start| give_json(&start.as_ref().map(Start::report)))
}

pub fn reply(_length: u32) -> usize {
    REPLY.set(Some(serde_json::from_slice(&FROM_HOST.take()).expect("the host gives JSON")));
    0
}

pub fn deal<G: Game>(_length: u32) -> usize {
    #[derive(Deserialize)]
    struct Request<Setup> {
        setup: Setup,
        inputs: Vec<Value>,
        from: usize,
    }

    let (mut random, text) = begin();
    let Request { setup, inputs, from } = serde_json::from_slice(&text).expect("the setup was taken before");
    let read = |input: &Value| {
        let Verb(verb, arguments) = G::INPUTS.iter().find(|verb| input["do"] == verb.0)?;
        let values: Option<Vec<_>> = arguments.iter().map(|(name, _)| input[name].as_i64()).collect();
        Some((input["at"].as_u64()? as u32, *verb, values?))
    };
    let read: Vec<_> = inputs.iter().map(|input| read(input).expect("it fits the manifest")).collect();
    let inputs: Vec<_> = read.iter().map(|&(at, verb, ref values)| Input { at, verb, values }).collect();
    give_json(&G::deal(setup, &inputs, &mut random).get(from..))
}

pub fn settle<G: Game>(_length: u32) -> usize {
    let (mut random, text) = begin();
    let mut request: Value = serde_json::from_slice(&text).expect("the host gives JSON");
    let mut save = request["save"].take();
    let facts =
        G::settle(&mut save, End::deserialize(request).expect("the setup was taken before"), &mut random);
    give_json(&json!({"save": save, "facts": facts}))
}

pub fn init<G: Game>(_length: u32) -> usize {
    let (mut random, setup) = begin();
    let mut start = START.take().unwrap_or_else(Start::of_new_player::<G>);
    let setup = serde_json::from_slice(&setup).map_err(|error| InvalidInput(error.to_string()));
    let game = setup.and_then(|setup| G::start(setup, &mut start, &mut random));
    START.set(Some(start));
    status::<G>(game.map(|game| PLAY.set(Some(Box::new((game, random))))))
}

pub fn check<G: Game>(at: u32, verb: u32) -> usize {
    with_input(at, verb, |game: &mut G, input, _| game.check(input))
}

pub fn apply<G: Game>(at: u32, verb: u32) -> usize {
    let reply = REPLY.take();
    with_input(at, verb, |game: &mut G, input, random| {
        game.check(input)?;
        LAST_INPUT.set(Some((at, input.verb, input.values.to_vec())));
        match reply {
            Some(reply) => game.apply_reply(input, reply, random),
            None => game.apply(input, random),
        }
    })
}

fn with_input<G: Game>(
    at: u32,
    verb: u32,
    act: impl FnOnce(&mut G, Input<'_>, &mut Random) -> Result<(), InvalidInput>,
) -> usize {
    let values: Vec<i64> =
        FROM_HOST.with_borrow(|bytes| bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes).collect());
    let input = Input { at, verb: G::INPUTS[verb as usize].0, values: &values };
    status::<G>(with_play(|game: &mut G, random| act(game, input, random)))
}

pub fn tick<G: Game>() -> usize {
    with_play(G::tick);
    status::<G>(Ok(()))
}

pub fn outcome<G: Game>() -> usize {
    with_play(|game: &mut G, _| give_json(&game.outcome()))
}

pub fn state<G: Game>() -> usize {
    with_play(|game: &mut G, _| give_json(game))
}

pub fn timing<G: Game>() -> usize {
    let timing = with_play(|game: &mut G, _| game.timing());
    give_json(&timing.map(|timing| json!({"window_ms": timing.window_ms, "errors_ms": timing.errors_ms})))
}

pub fn describe<G: Game>() -> usize {
    LAST_INPUT.with_borrow(|last| match *last {
        Some((at, verb, ref values)) => {
            give(&with_play(|game: &mut G, _| game.describe(Input { at, verb, values })))
        }
        None => give(""),
    })
}

pub fn draw<G: Game>() -> usize {
    give(&with_play(|game: &mut G, _| game.draw()))
}

pub fn message() -> usize {
    give(&MESSAGE.take())
}
