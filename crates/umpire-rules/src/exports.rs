//! What the exported functions do. Umpire's docs/modules.md describes each.

use std::{any::Any, cell::RefCell};

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Game, Input, InvalidInput, Random, Verb};

const REFUSED: usize = 2;

thread_local! {
    /// A game and its [`Random`]. A static can't name the game's type.
    static PLAY: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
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

pub fn init<G: Game>(_length: u32) -> usize {
    // A panic ends in a trap, which has no words of its own.
    std::panic::set_hook(Box::new(|panic| MESSAGE.set(panic.to_string())));
    let bytes = FROM_HOST.take();
    let (key, setup) = bytes.split_first_chunk().expect("the host gives a key");
    let mut random = Random::new(*key);
    let setup = serde_json::from_slice(setup).map_err(|error| InvalidInput(error.to_string()));
    let game = setup.and_then(|setup| G::init(setup, &mut random));
    status::<G>(game.map(|game| PLAY.set(Some(Box::new((game, random))))))
}

pub fn check<G: Game>(at: u32, verb: u32) -> usize {
    with_input(at, verb, |game: &mut G, input, _| game.check(input))
}

pub fn apply<G: Game>(at: u32, verb: u32) -> usize {
    with_input(at, verb, |game: &mut G, input, random| {
        game.check(input).and_then(|()| game.apply(input, random))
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

pub fn message() -> usize {
    give(&MESSAGE.take())
}
