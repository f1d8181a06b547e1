//! A studio's own games and assets, as its config describes them.

use serde_json::{Value, from_value, json};
use umpire_core::Code;
use umpire_economy::{Config, Correction};

use crate::story::{DAY, MIDNIGHT, MINUTE, NOON, Play, Story, bubble, given, own, refused};

fn config(tiles: Value) -> Value {
    json!({"assets": {"tickets": {"daily_cap": 10}, "hat": {"max": 1}, "gems": {}}, "games": {"tiles": tiles}})
}

fn given_tiles(rules: Value) -> Story {
    let mut story = given(json!({}));
    story.configure(config(rules));
    story
}

fn given_rewards(rewards: Value) -> Story {
    given_tiles(json!({"rewards": rewards}))
}

fn tiles(score: u32) -> Play {
    own("tiles", json!({"score": score, "completed": score >= 100, "lost": -5}))
}

#[test]
fn every_rule_that_is_met_pays_once_for_each_whole_step() {
    let mut story = given_rewards(json!([
        {"when": {"completed": 1, "score": 200}, "pay": {"coins": 7}},
        {"per": {"score": 100}, "pay": {"gems": 2, "xp": 1}},
        {"per": {"lost": 1}, "pay": {"coins": 1_000}},
        {"when": {"absent": -1}, "pay": {"coins": 1_000}},
    ]));
    story.play(&tiles(99));
    story.then_events(&["settled"]);
    story.play(&tiles(199));
    story.play(&tiles(200));
    story.then(
        json!({"coins": 7, "xp": 3, "assets": {"gems": 6}, "energy": 50, "best_scores": {"tiles": 200}}),
    );
}

#[test]
fn a_chance_is_drawn_for_each_rule_from_the_hidden_seed() {
    let rule = |name: &str| json!({"chance_percent": 30, "pay": {name: 1}});
    let mut story = given_rewards(json!([rule("coins"), rule("cash_cents")]));
    let mut paid = [0; 3];
    for _ in 0..1_000 {
        let session = story.play(&tiles(1));
        paid[story.entry(session).state.payout.rules.len()] += 1;
    }
    // Two independent chances of 30% give 490, 420 and 90.
    assert!((440..540).contains(&paid[0]) && (60..120).contains(&paid[2]), "{paid:?}");
}

#[test]
fn a_rule_pays_once_for_life_even_if_it_is_moved_raised_or_reversed() {
    let once = |coins| json!({"when": {"score": 5}, "once": true, "pay": {"coins": coins}});
    let mut story = given_rewards(json!([once(10)]));
    let early = story.start(&tiles(5)).unwrap();
    let first = story.play(&tiles(5));
    story.settle(early, &tiles(5)).unwrap();
    story.then(json!({"coins": 10}));
    story.correct(first, Correction::Reverse).unwrap();
    story.configure(config(json!({"rewards": [{"pay": {"gems": 1}}, once(99)]})));
    story.play(&tiles(5));
    story.then(json!({"coins": 0, "assets": {"gems": 1}}));
}

#[test]
fn a_daily_cap_counts_held_rewards_once_and_no_grants_and_ends_at_midnight() {
    let mut story = given_rewards(json!([{"per": {"score": 1}, "pay": {"tickets": 1}}]));
    story.grant(json!({"assets": {"tickets": 100}})).unwrap();
    let held = story.start(&tiles(4)).unwrap();
    story.freeze(true);
    story.settle(held, &tiles(4)).unwrap();
    story.freeze(false);
    story.play(&tiles(3));
    story.correct(held, Correction::Approve).unwrap();
    story.play(&tiles(50));
    story.then(json!({"assets": {"tickets": 110}}));

    let late = story.start(&tiles(50)).unwrap();
    story.now = MIDNIGHT;
    story.play(&tiles(50));
    // A replay that waited in a queue over midnight doesn't bring yesterday's allowance back.
    story.now = MIDNIGHT - 1;
    story.settle(late, &tiles(50)).unwrap();
    story.now = MIDNIGHT + MINUTE;
    story.play(&tiles(50));
    story.then(json!({"assets": {"tickets": 120}}));
}

#[test]
fn a_rule_that_pays_once_is_not_used_up_on_a_day_that_is_full() {
    let mut story = given_rewards(json!([
        {"when": {"completed": 1}, "once": true, "pay": {"tickets": 5}},
        {"per": {"score": 1}, "when": {"completed": 0}, "pay": {"tickets": 1}},
    ]));
    story.play(&tiles(10));
    let full = story.play(&tiles(100));
    story.now += DAY;
    let next = story.play(&tiles(100));
    let rules = |session| story.entry(session).state.payout.rules.len();
    assert_eq!([rules(full), rules(next)], [3, 3], "both rules, and the limit");
}

#[test]
fn a_rule_that_pays_once_is_not_used_up_when_other_rules_fill_the_day() {
    let mut story = given_rewards(json!([
        {"when": {"completed": 1}, "once": true, "pay": {"tickets": 5}},
        {"per": {"score": 100}, "pay": {"tickets": 1}},
    ]));
    story.play(&tiles(1_000));
    story.now += DAY;
    story.play(&tiles(100));
    story.play(&tiles(100));
    story.then(json!({"assets": {"tickets": 17}}));
}

#[test]
fn a_retired_version_starts_no_session_but_its_open_ones_are_paid() {
    let rewards = json!([{"pay": {"coins": 1}}]);
    let mut story = given_tiles(json!({"rewards": rewards, "min_rules": 1}));
    let open = story.start(&tiles(1)).unwrap();
    story.configure(config(json!({"rewards": rewards, "min_rules": 2})));
    assert!(refused(story.start(&tiles(1)), Code::UnsupportedRules).detail.contains("retired"));
    story.settle(open, &tiles(1)).unwrap();
    story.then(json!({"coins": 1}));
}

#[test]
fn nothing_takes_an_asset_past_its_maximum() {
    let mut story = given_rewards(json!([{"pay": {"hat": 1, "coins": 1}}]));
    let held = story.start(&tiles(1)).unwrap();
    story.freeze(true);
    story.settle(held, &tiles(1)).unwrap();
    story.freeze(false);
    story.play(&tiles(1));
    story.play(&tiles(1));
    story.correct(held, Correction::Approve).unwrap();
    refused(story.grant(json!({"assets": {"hat": 1}})), Code::Overflow);
    story.then(json!({"coins": 3, "assets": {"hat": 1}}));
    story.correct(held, Correction::Reverse).unwrap();
    story.then(json!({"coins": 2, "assets": {"hat": 1}}));
}

#[test]
fn grants_and_spends_take_only_known_assets() {
    let mut story = given_tiles(json!({}));
    let grant = json!({"request_id": "a", "assets": {"Gems": 5}});
    assert_eq!(story.grant(grant.clone()), story.grant(grant));
    refused(story.grant(json!({"request_id": "a", "assets": {"gems": 6}})), Code::Conflict);
    for name in ["gemz", "coins"] {
        assert!(
            refused(story.grant(json!({"assets": {name: 1}})), Code::Malformed)
                .detail
                .contains("unknown asset")
        );
    }
    refused(story.spend(json!({"assets": {"gems": 6}})), Code::InsufficientFunds);
    story.configure(json!({}));
    story.spend(json!({"assets": {"gems": 2}})).unwrap();
    story.then(json!({"coins": 0, "assets": {"gems": 3}}));
}

#[test]
fn a_start_needs_its_level_its_assets_its_cooldown_and_its_energy() {
    let mut story =
        given_tiles(json!({"energy": 30, "cooldown_seconds": 60, "needs": {"level": 2, "hat": 1}}));
    assert_eq!(
        refused(story.start(&tiles(1)), Code::Locked).detail,
        "tiles needs 1 hat, and this player has 0"
    );
    story.grant(json!({"assets": {"hat": 1}})).unwrap();
    assert_eq!(
        refused(story.start(&tiles(1)), Code::Locked).detail,
        "tiles needs level 2, and this player has 1"
    );
    story.grant(json!({"xp": 30})).unwrap();
    story.start(&tiles(1)).unwrap();
    let standing = json!({"tiles": {"energy": 30, "rewarded_plays_left": null, "ready_at": NOON + MINUTE}});
    story.then(json!({"energy": 20, "free_play": true, "assets": {"hat": 1}, "games": standing, "wind_ready_at": null}));
    assert_eq!(refused(story.start(&tiles(1)), Code::Cooldown).retry_after_ms, Some(60_000));
    story.now += MINUTE;
    refused(story.start(&tiles(1)), Code::NoEnergy);
}

#[test]
fn a_game_has_its_own_cap_or_the_shared_one_and_a_refund_returns_the_play() {
    for (cap, shared_left) in [(json!(3), 3), (json!("shared"), 0)] {
        let mut story = given_tiles(json!({"rewarded_plays": cap, "rewards": [{"pay": {"coins": 1}}]}));
        let sessions: Vec<_> = (0..4).map(|_| story.play(&tiles(1))).collect();
        story.then(json!({"coins": 3, "rewarded_plays_left": shared_left, "free_play": true, "energy": 50}));
        story.correct(sessions[0], Correction::Refund).unwrap();
        story.play(&tiles(1));
        story.play(&tiles(1));
        story.then(json!({"coins": 4, "rewarded_plays_left": shared_left}));
        story.now = MIDNIGHT;
        story.play(&tiles(1));
        story.then(json!({"coins": 5}));
    }
}

#[test]
fn a_built_in_game_pays_extra_rules_on_top_of_its_own() {
    let mut story = given(json!({}));
    story.configure(json!({"games": {"bubble": {"rewards": [{"per": {"stars": 1}, "pay": {"xp": 52}}]}}}));
    story.play(&bubble(&[(1, "won", 3)]));
    story.then(json!({"coins": 35, "xp": 156, "songs": ["morning-munch", "snack-time"], "games": {}}));
}

#[test]
fn a_config_that_cant_mean_what_it_says_is_refused_with_its_key() {
    let rule =
        |game: &str, rule: Value| json!({"assets": {"gems": {}}, "games": {game: {"rewards": [rule]}}});
    let coins = json!({"coins": 1});
    for (config, key, problem) in [
        (json!({"assets": {"coins": {}}}), "assets.coins", "built in"),
        (json!({"assets": {"=sum": {}}}), "assets.=sum", "lower-case letters"),
        (json!({"games": {"tiles": {"needs": {"hat": 1}}}}), "games.tiles.needs.hat", "unknown asset"),
        (json!({"games": {"wind": {"energy": 1}}}), "games.wind", "only `rewards`"),
        (rule("wind", json!({"pay": {"gems": 1}})), "games.wind.rewards[0].pay", "pays gems"),
        (
            rule("wind", json!({"when": {"stars": 1}, "pay": coins})),
            "games.wind.rewards[0]",
            "no fact `stars`",
        ),
        (rule("tiles", json!({})), "games.tiles.rewards[0]", "no `pay`"),
        (rule("tiles", json!({"per": {"score": 0}, "pay": coins})), "games.tiles.rewards[0].per", "is 0"),
        (
            rule("tiles", json!({"per": {"a": 1, "b": 1}, "pay": coins})),
            "games.tiles.rewards[0].per",
            "one fact",
        ),
    ] {
        let fault = from_value::<Config>(config).unwrap().checked().unwrap_err();
        assert!(fault.0 == key && fault.1.contains(problem), "{fault:?}");
    }
}

#[test]
fn a_range_is_met_at_both_its_ends_and_not_past_them() {
    let rules = json!([{"when": {"score": {"min": 2, "max": 3}}, "pay": {"coins": 1}}, {"when": {"score": {"max": 2}}, "pay": {"coins": 10}}]);
    let mut story = given_rewards(rules);
    let paid = [1, 2, 3, 4].map(|score| {
        let session = story.play(&tiles(score));
        story.entry(session).state.payout.amounts.coins
    });
    assert_eq!(paid, [10, 11, 1, 0]);
}

#[test]
fn a_fraction_of_a_percent_and_weighted_prizes_come_up_as_often_as_they_say() {
    let prizes = json!([{"weight": 70, "pay": {"coins": 1}}, {"weight": 20, "pay": {"gems": 1}}, {"weight": 10}, {"weight": 0, "pay": {"xp": 1}}]);
    let mut story =
        given_rewards(json!([{"chance_percent": 0.5, "pay": {"cash_cents": 1}}, {"one_of": prizes}]));
    let mut total = umpire_economy::Amounts::default();
    for _ in 0..6_000 {
        let session = story.play(&tiles(1));
        total.add(&story.entry(session).state.payout.amounts);
    }
    let is_near = |name, due: i64, within| (total.holding(name) - due).abs() <= within;
    assert!(
        is_near("cash_cents", 30, 18)
            && is_near("coins", 4_200, 120)
            && is_near("gems", 1_200, 100)
            && total.xp == 0,
        "{total}"
    );
}

#[test]
fn a_mistake_in_a_cost_a_range_a_draw_or_a_zone_is_named() {
    let rule = |rule: Value| config(json!({"rewards": [rule]}));
    for (changes, key, cause) in [
        (config(json!({"cost": {"gemz": 1}})), "games.tiles.cost.gemz", "unknown asset"),
        (config(json!({"prices": {"hint": {"xp": 1}}})), "games.tiles.prices.hint.xp", "can't be spent"),
        (config(json!({"max_open": 0})), "games.tiles.max_open", "1 to 1000"),
        (
            rule(json!({"when": {"score": {"min": 2, "max": 1}}, "pay": {"coins": 1}})),
            "when.score",
            "the lower as `min`",
        ),
        (rule(json!({"when": {"score": {"most": 1}}, "pay": {"coins": 1}})), "when.score", "a range such as"),
        (
            rule(json!({"chance_percent": 0.00001, "pay": {"coins": 1}})),
            "chance_percent",
            "four decimal places",
        ),
        (
            rule(json!({"chance_percent": 101, "pay": {"coins": 1}})),
            "games.tiles.rewards[0].chance_percent",
            "101",
        ),
        (rule(json!({"pay": {"coins": 1}, "one_of": [{"pay": {"coins": 1}}]})), "rewards[0]", "not both"),
        (rule(json!({"one_of": [{"weight": 0, "pay": {"coins": 1}}]})), "one_of", "must add up"),
        (json!({"day": {"zone": "Europe/Bonn"}}), "day.zone", "time zone"),
        (json!({"day": {"zone": "Europe/Berlin", "utc_offset_minutes": 60}}), "day.zone", "only one"),
        (json!({"day": {"starts": "25:00"}}), "day.starts", "time of day"),
    ] {
        let fault = Config::default().changed_by(from_value(changes).unwrap()).unwrap_err();
        assert!(fault.0.ends_with(key) && fault.1.contains(cause), "{fault:?}");
    }
}

#[test]
fn days_turn_once_through_both_changes_of_summer_time() {
    const HOUR: i64 = 60 * MINUTE;
    // In 2027, Berlin's clocks change at 01:00 UTC on 28 March and on 31 October. These are the days before.
    for (starts, eve, turns_in_utc) in [
        ("04:00", 20_904, [3 * HOUR, 2 * HOUR, 2 * HOUR]),
        ("04:00", 21_121, [2 * HOUR, 3 * HOUR, 3 * HOUR]),
        ("02:30", 20_904, [90 * MINUTE, 90 * MINUTE, 30 * MINUTE]),
        ("02:30", 21_121, [30 * MINUTE, 30 * MINUTE, 90 * MINUTE]),
    ] {
        let keys = json!({"day": {"zone": "Europe/Berlin", "starts": starts}});
        let config = Config::default().changed_by(from_value(keys).unwrap()).unwrap();
        let turns = Vec::from_iter((eve..).zip(turns_in_utc).map(|(number, time)| number * DAY + time));
        for now in (turns[0]..turns[2]).step_by(10 * MINUTE as usize).chain([turns[1] - 1, turns[2] - 1]) {
            let index = usize::from(now >= turns[1]);
            let resets_at =
                umpire_economy::Player::default().answer(&"ann".parse().unwrap(), now, &config).day_resets_at;
            assert_eq!(
                (config.day.number_at(now), resets_at),
                (eve + index as i64, turns[index + 1]),
                "{starts} at {now}"
            );
        }
    }
}
