//! Which period a play is in, and changing boards while serving.

use serde_json::{Value, json};

use super::race::{DAILY, DAY, MONDAY, RACE, site};
use crate::harness::{Answer, Mode, Site, assert_has};

fn apply(site: &Site, now: i64, toml: &str) -> Answer {
    site.admin(now).post("/v1/config/changes", &json!({"toml": toml, "reason": "a test"}))
}

#[test]
fn a_play_belongs_to_the_period_of_its_start_and_must_arrive_within_the_grace() {
    let site = site(Mode::Alone, 2, DAILY);
    let midnight = MONDAY + DAY;
    for (player, started, arrived) in [("in-time", -1, 599_999), ("late", -1, 600_000), ("next", 0, 0)] {
        let start = site.racer(player, midnight + started).start_race(json!({})).ok();
        site.racer(player, midnight + arrived).finish(&start, [1, 0, 0]);
    }
    let admin = site.admin(midnight + 600_000);
    assert_eq!(admin.order("daily?period=previous"), ["in-time"]);
    assert_eq!(admin.order("daily"), ["next"]);
}

#[test]
fn periods_follow_the_configs_days_and_a_change_of_zone_repeats_none() {
    let boards = "[boards]\n".to_owned()
        + &["day", "week", "month", "ever"]
            .map(|period| {
                format!("{period} = {{ game = 'race', rank_by = ['score'], period = '{period}' }}\n")
            })
            .concat();
    let site =
        site(Mode::Alone, 1, &format!("day = {{ zone = 'Europe/Berlin', starts = '04:00' }}\n{boards}"));
    let at = |text: &str| text.parse::<jiff::Timestamp>().unwrap().as_millisecond();
    let period = |board: &str, now: i64| {
        let period = &site.admin(now).board(board)["period"];
        json!([period["id"], period["starts_at"], period["ends_at"]])
    };
    // Summer time began an hour ago.
    let now = at("2091-03-25T01:59:00Z");
    assert_eq!(period("day", now), json!(["2091-03-24", at("2091-03-24T03:00Z"), at("2091-03-25T02:00Z")]));
    assert_eq!(period("week", now), json!(["2091-03-19", at("2091-03-19T03:00Z"), at("2091-03-26T02:00Z")]));
    assert_eq!(
        period("month?period=previous", now),
        json!(["2091-02-01", at("2091-02-01T03:00Z"), at("2091-03-01T03:00Z")])
    );
    assert_eq!(period("ever", now), json!(["ever", 0, null]));

    apply(&site, now, &format!("day.zone = 'America/Los_Angeles'\n{boards}")).ok();
    assert_eq!(period("day", now + 1)[2], at("2091-03-25T02:00Z"));
    let next = json!(["2091-03-25", at("2091-03-25T02:00Z"), at("2091-03-26T07:00Z")]);
    assert_eq!(period("day", at("2091-03-25T02:00Z")), next);
    assert_eq!(period("day?period=2091-03-25", now + 9 * DAY), next);
}

#[test]
fn a_board_is_added_while_serving_and_a_new_ranking_waits_for_its_next_period() {
    let site = site(Mode::Alone, 3, "assets = { gems = {}, medals = {} }\n[games.race]");
    site.scores(MONDAY, [("early", 99)]);
    assert_has(&site.admin(MONDAY).get("/v1/boards/daily").refused(404, "not_found"), "no board \"daily\"");
    apply(&site, MONDAY + 10, DAILY).ok();
    site.scores(MONDAY + 10, [("low", 1)]);
    let reversed = DAILY.replace(r#"["score"]"#, r#"["-score"]"#).replace("100", "7");
    assert_has(&apply(&site, MONDAY + 20, &reversed).text(), "takes effect with its next period");
    site.scores(MONDAY + 20, [("high", 9)]);
    site.scores(MONDAY + DAY, [("low", 1), ("high", 9)]);

    let admin = site.admin(MONDAY + DAY + 600_000);
    assert_eq!(admin.order("daily?period=previous"), ["high", "low"]);
    assert_eq!(admin.order("daily"), ["low", "high"]);
    admin.close("daily");
    assert_eq!(site.holdings("gems", ["high"]), [7], "a mistyped prize can be corrected at once");
}

#[test]
fn an_unknown_board_fact_or_period_is_refused_by_name() {
    let ever = "[boards.all]\ngame = 'race'\nrank_by = ['score']\nperiod = 'ever'\nsplit_by = 'level'\n";
    let site = site(Mode::Alone, 1, &format!("{DAILY}{ever}"));
    let player = site.racer("ada", MONDAY);
    for (query, status, cause) in [
        ("dayly", 404, "\"dayly\". The boards are: all, daily"),
        ("daily?period=yesterday", 404, "\"yesterday\""),
        ("daily?period=2091-01-02", 404, "no period 2091-01-02"),
        ("daily?period=ever", 404, "no period ever"),
        ("all?split=1&period=previous", 404, "no previous period"),
        ("all", 400, "`level`"),
        ("daily?split=1", 400, "no `split_by`"),
        ("daily?cursor=abc", 400, "cursor"),
        // Its period begins on the last day that a number can hold.
        ("daily?cursor=_f7_________AAAAAAAAAAAAAA", 400, "cursor"),
        ("daily?limit=101", 400, "`limit`"),
        ("daily?around=bob", 400, "`around`"),
    ] {
        let problem: Value = player.get(&format!("/v1/boards/{query}")).json();
        assert_eq!(problem["status"], status, "{query}");
        assert_has(problem["detail"].as_str().unwrap(), cause);
    }
    for (config, cause) in [
        (DAILY.replace(r#"["score"]"#, r#"["-mvoes"]"#), "no fact `mvoes`"),
        (format!("{DAILY}when = {{ won = 1 }}"), "no fact `won`"),
        (DAILY.replace("\"race\"", "\"wind\"") + "split_by = 'level'", "wind gives no fact `level`"),
        (DAILY.replace("\"day\"", "\"fortnight\""), "fortnight"),
        (DAILY.replace("\"day\"", "\"ever\""), "never closes"),
        (DAILY.replace("top = 3", "top = 1"), "`top` must be above 1"),
        (DAILY.replace("medals = 1", "medal = 1"), "unknown asset"),
        (format!("{DAILY}{}", ever.replace("'score'", "'moves'")), "would never take effect"),
    ] {
        let answer = apply(&site, MONDAY, &config);
        assert_ne!(answer.status, 200, "{cause}");
        assert_has(&answer.text(), cause);
    }
    let without_level = RACE.replace(", level: 0 }", " }");
    let published = site.admin(MONDAY).send("POST", "/v1/modules?reason=test", without_level.as_bytes());
    assert_has(&published.refused(409, "conflict"), "boards.all.split_by");
}
