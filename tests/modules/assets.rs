//! A studio's own currencies, as support and the backend see them.

use serde_json::json;
use umpire_api::Role;

use super::darts::darts;
use crate::harness::{Mode, Site, assert_has};

const CONFIG: &str = r#"
[assets.tickets]
daily_cap = 10
[assets.hat]
max = 1

[games.darts]
energy = 5
rewarded_plays = 3

[[games.darts.rewards]]
when = { completed = 1 }
per = { score = 5 }
pay = { tickets = 2, xp = 1 }

[[games.darts.rewards]]
when = { bestThrow = 20 }
once = true
pay = { hat = 1 }
"#;

#[test]
fn assets_are_paid_explained_counted_and_reversed() {
    let mut site = Site::new(Mode::Alone).config(CONFIG).start();
    assert_eq!(site.publish(darts(1)).exits(0).err, "");
    let ada = site.client("ada", Role::Player);
    let receipt = ada.play_darts("one", &[20, 10, 4]);
    assert_eq!(receipt["reward"]["assets"], json!({"hat": 1, "tickets": 10}));
    let session = receipt["session"].as_str().unwrap();
    for explanation in [
        "darts; charged 5 energy, leaving 45; rewarded play 1 of this game's day",
        "reward rule 1, completed at least 1, counted for each 5 of score, came to 6 XP, 12 tickets in all",
        "reward rule 2, bestthrow at least 20, once for life, pays 1 hat",
        "less 2 tickets, as games pay at most 10 a day",
    ] {
        site.as_sam(&["session", session]).exits(0).prints(explanation);
        site.as_sam(&["history", "ada"]).exits(0).prints(explanation);
    }
    assert_eq!(ada.metric(r#"umpire_rewards_total{currency="tickets"}"#), Some(10.0));

    site.transfer("spends", "ada", "prize", json!({"assets": {"tickets": 4}})).ok();
    site.as_sam(&["grant", "ada", "--asset", "Tickets=100", "--reason", "sorry"])
        .exits(0)
        .prints("106 tickets");
    site.kill();
    site.restart();
    assert_eq!(ada.play_darts("two", &[20, 10, 4])["reward"]["assets"], json!({}), "the caps survive a kill");
    site.as_sam(&["reverse", session, "--reason", "a mistake"]).exits(0);
    let me = ada.get("/v1/me").ok();
    assert_eq!(me["assets"], json!({"tickets": 96}));
    assert_eq!(me["games"], json!({"darts": {"energy": 5, "rewarded_plays_left": 1, "ready_at": null}}));

    assert_eq!(
        site.as_sam(&["stats", "--json"]).exits(0).json()["total"]["assets"],
        json!({"hat": 0, "tickets": 96})
    );
    site.as_sam(&["stats"]).exits(0).prints("tickets");
    site.as_sam(&["export", "--format", "csv", "--game", "darts"]).exits(0).prints("hat=-1, tickets=-10");
    assert_eq!(site.as_sam(&["sessions", "--game", "darts", "--json"]).exits(0).json_lines().len(), 2);
    site.as_sam(&["sessions", "--game", "dart"])
        .exits(2)
        .complains("expected one of rhythm, bubble, wind, darts");
    site.as_sam(&["scan"]).exits(0).prints("Scanned 2 sessions");
    site.folder.write("replay.json", site.as_sam(&["replay", session]).exits(0).out);
    site.run(&["verify", "replay.json", "--module", "module"]).exits(0).prints("verified, score 34");
    site.audits_clean();
}

#[test]
fn a_rule_that_names_an_unknown_asset_or_fact_is_reported() {
    let site = Site::new(Mode::Alone).config(&CONFIG.replace("{ hat = 1 }", "{ cap = 1 }"));
    site.server("data").refuses_to_start("line 19: games.darts.rewards[1].pay.cap: unknown asset");

    let mut site = site.config(&CONFIG.replace("bestThrow", "bullseyes")).start();
    assert_has(&site.servers[0].log(), "no game of that name is published");
    let complaint =
        "games.darts.rewards[1]: darts gives no fact `bullseyes`, only score, bestThrow, completed";
    site.publish(darts(1)).exits(0).complains(complaint);
    site.as_sam(&["games"]).exits(0).complains(complaint);
    site.restart();
    assert_has(&site.servers[0].log(), complaint);
}
