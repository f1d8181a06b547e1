//! What the demo's two players try, and what the rules say should come of it.

use umpire_core::{
    Choice::{Push, Steady},
    Code, Reason, Setup,
};
use umpire_economy::Payment;
use umpire_games::{
    bots::Skill,
    bubble::BubbleSetup,
    rhythm::{Pet, RhythmSetup, Song},
};

use super::{Answer, Show, Step, board, gamer::Gamer, own_game};
use crate::embedded::Embedded;

enum Expected {
    Verified(Payment),
    Rejected(Reason),
    Refused(Code),
    SameReceipt,
}

fn step(what: &str, answer: Answer, expected: Expected) -> Step {
    let honest = matches!(expected, Expected::Verified(_));
    let as_expected = match (&answer, expected) {
        (Answer::Receipt(receipt), Expected::Verified(payment)) => {
            receipt.reason.is_none() && receipt.payment == payment
        }
        (Answer::Receipt(receipt), Expected::Rejected(reason)) => {
            receipt.reason == Some(reason) && receipt.payment == Payment::None
        }
        (Answer::Refusal { code, .. }, Expected::Refused(expected)) => *code == expected,
        (Answer::SameReceipt(_), Expected::SameReceipt) => true,
        _ => false,
    };
    Step { honest, what: what.to_owned(), answer, as_expected }
}

fn song(song: Song, pet: Pet) -> Setup {
    Setup::from(RhythmSetup::new(song, pet))
}

pub(super) fn tell(service: &Embedded) -> anyhow::Result<Show> {
    let (mut honest, mut cheat) =
        (Gamer::new(service, "honest-player")?, Gamer::new(service, "cheating-player")?);
    // Ten XP short of level 7, and three completions short of Ember.
    honest.import(service, 305, 7)?;
    cheat.import(service, 156, 0)?;
    let mut steps = Vec::new();
    let paid = || Expected::Verified(Payment::Paid);

    let first = honest.play(&song(Song::SnackTime, Pet::Munchlet), Skill::Perfect)?;
    let first_answer = honest.submit(&first)?;
    let before = honest.standing()?;
    let duplicate = match (honest.submit(&first)?, &first_answer) {
        (Answer::Receipt(again), Answer::Receipt(first))
            if again == *first && honest.standing()? == before =>
        {
            Answer::SameReceipt(again)
        }
        (other, _) => other,
    };
    steps.push(step("Rhythm Tap: snack-time with munchlet, on the day's free play", first_answer, paid()));
    for (what, setup, skill, expected) in [
        (
            "Bubble Pop Kitchen: five attempts from level 1",
            Setup::from(BubbleSetup::new(1)),
            Skill::Perfect,
            paid(),
        ),
        (
            "Rhythm Tap: dinner-dance with plompo, the day's last rewarded play",
            song(Song::DinnerDance, Pet::Plompo),
            Skill::Good,
            paid(),
        ),
        (
            "Rhythm Tap: morning-munch with ember, past the daily cap",
            song(Song::MorningMunch, Pet::Ember),
            Skill::Good,
            Expected::Verified(Payment::None),
        ),
    ] {
        let submission = honest.play(&setup, skill)?;
        steps.push(step(what, honest.submit(&submission)?, expected));
    }
    let wind = honest.wind([Steady, Steady, Steady, Push, Push], true)?;
    steps.push(step("Wind Session: steady three times, then push", honest.submit(&wind)?, paid()));
    let tiles = own_game::publish(service)?;
    let own = honest.play_own_game(&tiles, Skill::Poor, 0)?;
    steps.push(step("Tiles: a studio's own game, in TypeScript, published while serving", own, paid()));

    let easy = song(Song::SnackTime, Pet::Grib);
    let mut raised = cheat.play(&easy, Skill::Poor)?;
    raised.claim.iter_mut().for_each(|claim| claim.score += 5_000);
    steps.push(step("A raised score", cheat.submit(&raised)?, Expected::Rejected(Reason::ScoreMismatch)));
    let boasted = cheat.play_own_game(&tiles, Skill::Poor, 1_000)?;
    steps.push(step("A raised score in Tiles", boasted, Expected::Rejected(Reason::ScoreMismatch)));

    let mut edited = cheat.play(&easy, Skill::Good)?;
    let middle = edited.ticket.len() / 2;
    edited
        .ticket
        .replace_range(middle..=middle, if edited.ticket[middle..].starts_with('A') { "B" } else { "A" });
    steps.push(step("An edited ticket", cheat.submit(&edited)?, Expected::Refused(Code::BadTicket)));
    steps.push(step("Another player's replay", cheat.submit(&first)?, Expected::Refused(Code::Forbidden)));
    steps.push(step("A duplicate of a replay that was paid", duplicate, Expected::SameReceipt));

    let hasty = cheat.play_instantly(&easy, Skill::Perfect)?;
    cheat.wait(2_000);
    steps.push(step(
        "A 50-second song sent after two seconds",
        cheat.submit(&hasty)?,
        Expected::Rejected(Reason::TooEarly),
    ));
    let lucky = cheat.wind([Push; 5], false)?;
    steps.push(step(
        "Five Wind pushes that were never committed",
        cheat.submit(&lucky)?,
        Expected::Rejected(Reason::MoveMismatch),
    ));

    let board = board::tell(service, &tiles)?;
    Ok(Show { steps, board, players: vec![honest.standing()?, cheat.standing()?] })
}
