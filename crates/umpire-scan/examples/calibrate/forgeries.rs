//! Cheats that need no statistics: each is tried on a fresh honest play. The tests share this file.

use umpire_core::{
    Claim, Context, LedgerId, NamedInput, Reason, Replay, SealedTicket, SessionId, Setup, Ticket, TicketKey,
};
use umpire_games::{
    bots::Skill,
    rhythm::{Pet, RhythmSetup, Song, Tier},
    wind::WindSetup,
};

use crate::{
    cast::Dice,
    trials::{Trial, caught, spared},
};

/// Counted in attempts that are stopped.
pub(crate) const BY_RULES: &[Trial] = &[
    caught("forged score", 100.0, 2_000, |dice, tries| {
        rejected(dice, tries, Some(Reason::ScoreMismatch), |dice, replay| {
            let extra = dice.between(1.0, 1_000.0) as i64;
            replay.claim = replay.claim.take().map(|claim| Claim::new(claim.score + extra));
        })
    }),
    caught("another's log and score", 99.0, 2_000, |dice, tries| {
        rejected(dice, tries, Some(Reason::ScoreMismatch), |dice, replay| replay.seed = dice.seed())
    }),
    caught("sent in under half the song's time", 100.0, 2_000, |dice, tries| {
        rejected(dice, tries, Some(Reason::TooEarly), |dice, replay| {
            replay.context = Some(Context::timed(0, DAY_MS, dice.between(0.0, 22_000.0) as i64));
        })
    }),
    caught("Wind push that was never committed", 100.0, 2_000, |dice, tries| {
        rejected(dice, tries, Some(Reason::MoveMismatch), |dice, replay| {
            let setup = Setup::from(WindSetup::new("starter"));
            *replay =
                umpire_games::bots::play(umpire_games::catalogue(), &dice.seed(), &setup, Skill::Poor, 0)
                    .expect("the setup is allowed");
            replay.context.get_or_insert_default().choices = Some(Vec::new());
        })
    }),
    caught("ticket with one character changed", 100.0, 2_000, |dice, tries| {
        (0..tries).filter(|_| edited_ticket_is_refused(dice)).count()
    }),
    caught("mashing every lane, held to Bronze", 100.0, 2_000, |dice, tries| {
        (0..tries).filter(|_| mashing_tier(dice) == Some(Tier::Bronze)).count()
    }),
    spared("honest plays", 0.0, 2_000, |dice, tries| rejected(dice, tries, None, |_, _| {})),
];

const DAY_MS: i64 = 86_400_000;

fn any_setup(dice: &mut Dice) -> RhythmSetup {
    RhythmSetup::new(dice.pick(Song::ALL), dice.pick(Pet::ALL))
}

/// Counts rejections for `reason`, or for any.
fn rejected(
    dice: &mut Dice,
    tries: usize,
    reason: Option<Reason>,
    forge: fn(&mut Dice, &mut Replay),
) -> usize {
    let is_rejected = |_: &usize| {
        let (setup, skill) = (Setup::from(any_setup(dice)), dice.pick(Skill::ALL));
        let mut replay = umpire_games::bots::play(umpire_games::catalogue(), &dice.seed(), &setup, skill, 0)
            .expect("the setup is allowed");
        replay.context = Some(Context::timed(0, DAY_MS, 61_000));
        forge(dice, &mut replay);
        let given =
            umpire_core::verify(umpire_games::catalogue(), &replay).expect("the setup is allowed").reason;
        given.is_some_and(|given| reason.is_none_or(|reason| reason == given))
    };
    (0..tries).filter(is_rejected).count()
}

fn edited_ticket_is_refused(dice: &mut Dice) -> bool {
    let key = TicketKey::new(1, &dice.seed().0);
    let ticket = Ticket {
        ledger: LedgerId([0; 8]),
        rules: 1,
        session: SessionId { slot: 0, ordinal: 0, check: 0 },
        player: "ann".parse().expect("the id is plain"),
        setup: Setup::from(any_setup(dice)),
        seed: dice.seed(),
        started_at: 0,
        expires_at: DAY_MS,
    };
    let opens = |text: &str| SealedTicket::from_text(text).and_then(|sealed| key.open(&sealed)).is_ok();
    let genuine = key.seal(&ticket).to_text();
    let (mut edited, at) = (genuine.clone(), dice.between(0.0, genuine.len() as f64) as usize);
    edited.replace_range(at..=at, if genuine[at..].starts_with('A') { "B" } else { "A" });
    opens(&genuine) && !opens(&edited)
}

fn mashing_tier(dice: &mut Dice) -> Option<Tier> {
    let setup = any_setup(dice);
    let beats = (0..)
        .map(|half_beat| setup.song.half_beat_ms(half_beat))
        .take_while(|&at| at < setup.song.length_ms());
    let inputs =
        beats.flat_map(|at| (0..4).map(move |lane| NamedInput::new(at, "press", [("lane", lane)]))).collect();
    Replay::new(dice.seed(), setup.into(), inputs).play(umpire_games::catalogue()).ok()?.outcome.word("tier")
}
