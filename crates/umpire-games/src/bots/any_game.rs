//! Any game, played at random by its manifest.

use umpire_core::{Argument, Input, Replay, Ruleset, Seed, Setup, SetupError, Verb};

use super::{Hand, Skill, claiming};

const QUIT: &str = "quit";
const MOST_INPUTS: usize = 200;
const THINKING_MS: i32 = 250;
/// After a refusal a module may play its log again. So that the bot ends, each refusal is charged the inputs and the ticks
/// so far, and a fixed cost for the fresh instance.
const MOST_EFFORT: u64 = 100_000;
const EFFORT_OF_INSTANCE: u64 = 50;

/// Plays a game honestly, and claims its true score. A better skill keeps the best of more tries.
pub fn play_at_random(
    ruleset: &dyn Ruleset,
    seed: &Seed,
    setup: &Setup,
    skill: Skill,
    variation: u64,
) -> Result<Replay, SetupError> {
    let tries = match skill {
        Skill::Perfect => 8,
        Skill::Good => 3,
        Skill::Poor => 1,
    };
    let mut hand = Hand::new(seed, &format!("bot/any/{variation}"));
    let mut best = one_try(ruleset, seed, setup, &mut hand, &mut || true)?;
    for _ in 1..tries {
        let score = |replay: &Replay| replay.claim.as_ref().map(|claim| claim.score);
        best = std::cmp::max_by_key(best, one_try(ruleset, seed, setup, &mut hand, &mut || true)?, score);
    }
    Ok(best)
}

/// Plays as [`play_at_random`] does with poor skill, but stops early once `goes_on` says so.
pub fn play_at_random_while(
    ruleset: &dyn Ruleset,
    seed: &Seed,
    setup: &Setup,
    mut goes_on: impl FnMut() -> bool,
) -> Result<Replay, SetupError> {
    one_try(ruleset, seed, setup, &mut Hand::new(seed, "bot/any/0"), &mut goes_on)
}

fn one_try(
    ruleset: &dyn Ruleset,
    seed: &Seed,
    setup: &Setup,
    hand: &mut Hand,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<Replay, SetupError> {
    let manifest = ruleset.manifest();
    let (quits, verbs): (Vec<(u32, &Verb)>, Vec<_>) =
        (0..).zip(manifest.verbs()).partition(|(_, verb)| verb.name == QUIT);
    let mut play = ruleset.deal(seed, setup)?;
    let mut log = Vec::new();
    let mut at = hand.about(THINKING_MS);
    let mut effort = 0;
    play.advance(at);
    while !play.is_over() && !verbs.is_empty() && log.len() < MOST_INPUTS && effort < MOST_EFFORT && goes_on()
    {
        let &(number, verb) = hand.0.pick(&verbs);
        let mut input = Input::new(at, number, 0);
        for (value, argument) in input.values.iter_mut().zip(&verb.arguments) {
            *value = draw(argument, hand);
        }
        let is_taken = play.apply(&input).is_ok();
        if is_taken {
            log.push(input);
        } else {
            let ticks = manifest.tick_us.map_or(0, |tick_us| 1_000 * u64::from(at) / u64::from(tick_us));
            effort += EFFORT_OF_INSTANCE + log.len() as u64 + ticks;
        }
        // Where time moves the game, waiting may make an input valid.
        if is_taken || manifest.tick_us.is_some() {
            at += hand.about(THINKING_MS);
            play.advance(at);
        }
    }
    // Without this a game that moves by itself would end at its last input, or never. After a fault in a tick, it is
    // what makes the replay reach that tick.
    if manifest.tick_us.is_some() && (!play.is_over() || play.fault().is_some()) {
        let quit = quits.first().map(|&(number, _)| Input::new(at, number, 0));
        log.extend(quit.filter(|quit| play.apply(quit).is_ok()));
    }
    Ok(claiming(seed, setup.clone(), manifest.log(&log), play.finish().score()))
}

fn draw(argument: &Argument, hand: &mut Hand) -> i64 {
    let count = argument.range.end().abs_diff(*argument.range.start()) + 1;
    let word = u64::from(hand.0.word()) << 32 | u64::from(hand.0.word());
    argument.range.start().saturating_add_unsigned(word % count)
}
