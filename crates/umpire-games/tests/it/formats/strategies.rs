//! Any value that the encodings must carry, valid in its game or not.

use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use umpire_core::{
    Choice, Claim, Context, LedgerId, NamedInput, Replay, Seed, SessionId, Setup, StateHash, Submission,
    Ticket, TrailPoint,
};
use umpire_games::{
    bubble::{BubbleSetup, LEVELS},
    rhythm::{Pet, RhythmSetup, Song},
    wind::WindSetup,
};

use crate::actions::Action;

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn setup() -> impl Strategy<Value = Setup> {
    prop_oneof![
        (select(Song::ALL), select(Pet::ALL), any::<bool>()).prop_map(|(song, pet, health_bar)| {
            Setup::from(RhythmSetup::new(song, pet).with_health_bar(health_bar && song.is_hard()))
        }),
        (1..=LEVELS).prop_map(|level| Setup::from(BubbleSetup::new(level))),
        text(12).prop_map(|watch| Setup::from(WindSetup::new(&watch))),
    ]
}

fn text(longest: usize) -> impl Strategy<Value = String> {
    vec(any::<char>(), 0..longest).prop_map(String::from_iter)
}

fn input() -> impl Strategy<Value = NamedInput> {
    let argument = || prop_oneof![-1..5, -801..802, any::<i32>(), Just(i32::MIN), Just(i32::MAX)];
    let action = prop_oneof![
        argument().prop_map(|lane| Action::Press { lane }),
        argument().prop_map(|lane| Action::Release { lane }),
        argument().prop_map(|level| Action::Start { level }),
        argument().prop_map(|angle| Action::Shoot { angle }),
        select(&[Action::Quit, Action::Swap, Action::Steady, Action::Push][..]),
    ];
    (action, prop_oneof![0..60_000_u32, any::<u32>(), Just(u32::MAX)]).prop_map(|(action, at)| action.at(at))
}

fn claim() -> impl Strategy<Value = Option<Claim>> {
    let point = any::<(u32, i64, Option<[u8; 8]>)>()
        .prop_map(|(at, score, hash)| TrailPoint::new(at, score, hash.map(StateHash)));
    option::of((any::<i64>(), option::of(vec(point, 0..4))).prop_map(|(score, trail)| {
        let mut claim = Claim::new(score);
        claim.trail = trail;
        claim
    }))
}

fn context() -> impl Strategy<Value = Option<Context>> {
    let choices = option::of(vec(select(Choice::ALL), 0..6));
    option::of((any::<[Option<i64>; 3]>(), choices).prop_map(|(times, choices)| {
        let mut context = Context::default();
        [context.started_at, context.expires_at, context.arrived_at] = times;
        context.choices = choices;
        context
    }))
}

pub(crate) fn replay() -> impl Strategy<Value = Replay> {
    (any::<[u8; 32]>(), setup(), vec(input(), 0..24), claim(), context()).prop_map(
        |(seed, setup, inputs, claim, context)| {
            let mut replay = Replay::new(Seed(seed), setup, inputs.into_iter().collect());
            (replay.claim, replay.context) = (claim, context);
            replay
        },
    )
}

pub(crate) fn submission() -> impl Strategy<Value = Submission> {
    (text(40), vec(input(), 0..24), claim()).prop_map(|(ticket, inputs, claim)| Submission {
        ticket,
        inputs: inputs.into_iter().collect(),
        claim,
    })
}

pub(crate) fn ticket() -> impl Strategy<Value = Ticket> {
    let player =
        text(32).prop_filter_map("a legal player id", |id| id.replace(char::is_control, "_").parse().ok());
    let session = (any::<u8>(), 0..1_u64 << 40, any::<u32>());
    (any::<([u8; 8], [u8; 32], i64, i64)>(), session, player, setup()).prop_map(
        |((ledger, seed, started_at, expires_at), (slot, ordinal, check), player, setup)| Ticket {
            ledger: LedgerId(ledger),
            rules: 1,
            session: SessionId { slot, ordinal, check },
            player,
            setup,
            seed: Seed(seed),
            started_at,
            expires_at,
        },
    )
}
