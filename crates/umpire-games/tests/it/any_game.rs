//! What holds for every game, whatever it is sent.

use proptest::{collection::vec, prelude::*, sample::select};
use umpire_core::{GameId, InputLog, InvalidInput, NamedInput, Replay, Seed, Setup, Submission, json::Part};
use umpire_games::{
    bots::{self, Skill},
    bubble::BubbleSetup,
    catalogue,
    rhythm::{Pet, RhythmSetup, Song},
    wind::WindSetup,
};

use crate::actions::{Action, unchecked};

fn setups() -> impl Strategy<Value = Setup> {
    prop_oneof![
        3 => (select(Song::ALL), select(Pet::ALL), any::<bool>()).prop_map(|(song, pet, health_bar)| {
            Setup::from(RhythmSetup::new(song, pet).with_health_bar(health_bar && song.is_hard()))
        }),
        3 => select(&[1, 45, 1_000][..]).prop_map(|level| Setup::from(BubbleSetup::new(level))),
        1 => Just(Setup::from(WindSetup::new("starter"))),
    ]
}

fn actions() -> impl Strategy<Value = Action> {
    let extreme = || select(&[i32::MIN, -801, -800, -1, 0, 4, 800, 801, 1_001, 65_537, i32::MAX][..]);
    let lane = || prop_oneof![9 => 0..4, 1 => extreme()];
    prop_oneof![
        30 => lane().prop_map(|lane| Action::Press { lane }),
        20 => lane().prop_map(|lane| Action::Release { lane }),
        40 => prop_oneof![4 => -800..=800, 1 => extreme()].prop_map(|angle| Action::Shoot { angle }),
        10 => prop_oneof![select(&[1, 45, 1_000][..]), extreme()].prop_map(|level| Action::Start { level }),
        10 => select(&[Action::Swap, Action::Steady, Action::Push][..]),
        1 => Just(Action::Quit),
    ]
}

/// Logs that mostly move forward, from the start of time or from near its end.
fn logs() -> impl Strategy<Value = Vec<NamedInput>> {
    let start = prop_oneof![3 => Just(0), 1 => Just(u32::MAX - 20_000)];
    (start, vec((-40..700, actions()), 0..300)).prop_map(|(mut at, steps): (u32, _)| {
        let input = |(step_ms, action): (i32, Action)| {
            at = at.saturating_add_signed(step_ms);
            action.at(at)
        };
        steps.into_iter().map(input).collect()
    })
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn no_log_panics_and_a_refused_input_changes_nothing(seed: [u8; 32], setup in setups(), log in logs()) {
        let ruleset = catalogue().get(setup.game(), 1).unwrap();
        let [mut game, mut spared] = [(); 2].map(|()| ruleset.deal(&Seed(seed), &setup).unwrap());
        for input in log.iter().filter_map(|named| unchecked(ruleset.manifest(), named)) {
            if game.apply(&input).is_ok() {
                prop_assert_eq!(spared.apply(&input), Ok(()));
            }
            prop_assert_eq!((game.state_hash(), game.played_ms()), (spared.state_hash(), spared.played_ms()));
        }
        let outcome = game.finish();
        game.advance(u32::MAX);
        prop_assert_eq!(outcome.score(), game.score());
        prop_assert_eq!(&game.finish(), &outcome);
        prop_assert_eq!(spared.finish(), outcome);
    }

    #[test]
    fn an_input_plays_the_same_packed_and_by_its_names(seed: [u8; 32], setup in setups(), log in logs()) {
        let ruleset = catalogue().get(setup.game(), 1).unwrap();
        let [mut typed, mut named] = [(); 2].map(|()| ruleset.deal(&Seed(seed), &setup).unwrap());
        for input in log {
            let by_type = typed.apply_all(ruleset.manifest(), &InputLog::from_iter([input.clone()]));
            let by_name = ruleset.manifest().resolve(&input).and_then(|input| named.apply(&input));
            prop_assert_eq!(by_type.map_err(|invalid| invalid.reason), by_name, "{:?}", input);
        }
        prop_assert_eq!(typed.finish(), named.finish());
    }

    #[test]
    fn inputs_survive_json(at: u32, action in actions()) {
        let json = serde_json::to_string(&action.at(at)).unwrap();
        prop_assert_eq!(serde_json::from_str::<NamedInput>(&json).unwrap(), action.at(at));
    }
}

#[test]
fn time_may_not_go_back_and_games_refuse_each_others_inputs() {
    let rows = [
        (Setup::from(RhythmSetup::new(Song::SnackTime, Pet::Grib)), Action::Press { lane: 0 }, Action::Swap),
        (Setup::from(BubbleSetup::new(1)), Action::Swap, Action::Push),
        (Setup::from(WindSetup::new("starter")), Action::Steady, Action::Quit),
    ];
    for (setup, own, foreign) in rows {
        let invalid = |inputs: &[NamedInput]| {
            let replay = Replay::new(Seed::from_number(0), setup.clone(), inputs.iter().cloned().collect());
            let InvalidInput { index, reason } = replay.play(catalogue()).unwrap().invalid.unwrap();
            (index, reason.0)
        };
        let went_back = "its time is before 10 ms, which the game has already reached".to_owned();
        assert_eq!(invalid(&[own.at(10), own.at(10), own.at(9)]), (2, went_back));
        assert_eq!(invalid(&[foreign.at(10)]), (0, format!("it is not an input of {}", setup.game())));
    }
}

#[test]
fn bad_text_is_refused_with_its_cause() {
    let no_lane = Submission::read(
        &umpire_games::rhythm::MANIFEST,
        br#"{"ticket": "", "inputs": [{"at": 5, "do": "press"}]}"#,
    )
    .unwrap_err();
    assert!(no_lane.to_string().contains("the `press` at 5 ms has no `lane`"));
    let unknown = catalogue().game("chess", []).unwrap_err();
    assert_eq!(unknown, r#"unknown game "chess": expected one of rhythm, bubble, wind"#);
    assert_eq!("abc".parse::<Seed>().unwrap_err().to_string(), "expected 64 hex digits, found 3");
    assert_eq!(" Snack_Time ".parse(), Ok(Song::SnackTime));
}

#[test]
fn games_are_listed_in_the_first_releases_order_and_then_by_name() {
    let games = ["rhythm", "bubble", "wind", "archery", "darts"];
    assert!(games.map(|name| name.parse::<GameId>().unwrap()).is_sorted());
}

#[test]
fn a_bot_plays_every_built_in_game() {
    let fields = r#"{"song": "snack-time", "pet": "grib", "watch": "starter"}"#;
    for (game, _) in umpire_games::BUILT_IN {
        let setup =
            catalogue().get(game, 1).unwrap().read_asked_setup(Part::new(fields, fields, "setup")).unwrap();
        let replay = bots::play(catalogue(), &Seed::from_number(1), &setup, Skill::Good, 0).unwrap();
        assert!(!replay.inputs.named().is_empty(), "{game}");
    }
}
