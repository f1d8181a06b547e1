//! The ledger holds the economy, and only a deliberate change alters it.

use std::fs;

use serde_json::{Value, json};
use umpire_api::Role;

use super::live_config::{HOUR, apply, shown};
use crate::harness::{Mode, NOON, Site, assert_has};

const GEMS: &str = "[assets.gems]\n[energy]\nmax = 80\n";
const STRICT_SUPPORT: &str = "[roles.support]\nmay = [\"read\"]\n";

fn economy(site: &Site) -> Value {
    shown(site, "ada", NOON)
}

fn rewards(first: u32, second: u32) -> String {
    let rule = |when: &str, coins| {
        format!("[[games.tiles.rewards]]\nwhen = {{ {when} = 1 }}\npay = {{ coins = {coins} }}\n")
    };
    format!("built_in = [\"bubble\"]\n{}{}", rule("won", first), rule("fast", second))
}

fn coins_by_rule(site: &Site, hours: i64) -> Value {
    let rules = shown(site, "ada", NOON + hours * HOUR)["games"]["tiles"]["rewards"].take();
    rules.as_array().unwrap().iter().map(|rule| rule["pay"]["coins"].clone()).collect()
}

fn between(site: &Site, toml: &str, from: i64, until: i64) {
    let [from, until] = [from, until].map(|hours| (NOON + hours * HOUR).to_string());
    apply(site, toml, &["--from", &from, "--until", &until]).exits(0);
}

#[test]
fn a_start_with_no_config_uses_the_last_one_and_is_refused_if_that_is_gone() {
    let mut site = Site::new(Mode::Alone).config(&format!("{GEMS}{STRICT_SUPPORT}")).start();
    apply(&site, &format!("{GEMS}start_cost = 3"), &[]).exits(0);
    let before = economy(&site);
    site.stop();
    site.servers = vec![site.server("data").without("--config").start()];
    assert_eq!(economy(&site), before);
    assert_eq!(site.staff(Role::Support).get("/v1/token").ok()["policy"]["may"], json!(["read"]));

    site.as_sam(&["backup", "ledger.backup"]).exits(0);
    site.stop();
    fs::remove_file(site.folder.path("umpire.toml")).unwrap();
    site.servers[0].refuses_to_start("umpire.toml, which is missing");
    site.run(&["ledger", "restore", "ledger.backup", "--data", "restored"]).exits(0);
    site.server("restored").without("--config").refuses_to_start("give --config");
}

#[test]
fn a_config_that_has_been_emptied_is_refused_at_a_start() {
    for (config, cause) in [(GEMS, "no longer has the economy"), (STRICT_SUPPORT, "served with roles")] {
        let mut site = Site::new(Mode::Alone).config(config).start().config("");
        site.stop();
        site.servers[0].refuses_to_start(cause);
    }
}

#[test]
fn a_gateway_with_a_new_folder_and_no_config_does_not_serve_the_default_roles() {
    let site = Site::new(Mode::Nats).config(STRICT_SUPPORT).start();
    site.server("gateway")
        .without("--config")
        .with(&["--roles", "gateway"])
        .refuses_to_start("give --config");
}

#[test]
fn an_empty_file_or_one_that_drops_a_held_asset_changes_nothing() {
    let mut site = Site::new(Mode::Alone).shards(3).config(&format!("[assets.unused]\n{GEMS}")).start();
    site.transfer("grants", "ben", "gift", json!({"assets": {"gems": 5}})).ok();
    let heads = site.heads();
    for empty in ["", "# nothing yet\n", "[http]\ntimeout_seconds = 9", "[energy]"] {
        apply(&site, empty, &[]).exits(1).complains("sets no key of the economy");
    }
    apply(&site, "[energy]\nmax = 90", &[]).exits(1).complains("drops the asset gems").complains("ben");
    site.stop();
    site.folder.write("edited.toml", "[energy]\nmax = 90");
    site.server("data")
        .without("--config")
        .with(&["--config", "edited.toml"])
        .refuses_to_start("drops the asset gems");

    site.servers = vec![site.server("data").without("--config").start()];
    assert_eq!(site.heads(), heads);
    apply(&site, GEMS, &[]).exits(0).prints("assets.unused");
}

#[test]
fn an_edit_of_the_file_changes_only_the_keys_that_were_edited() {
    let site = Site::new(Mode::Alone).shards(2).config(GEMS).start();
    apply(&site, &format!("{GEMS}start_cost = 3"), &[]).exits(0);
    let mut site = site.config(&GEMS.replace("80", "90"));
    for _ in 0..2 {
        site.restart();
        for player in ["ada", "ben", "cyd"] {
            let energy = shown(&site, player, NOON)["energy"].take();
            assert_eq!([&energy["max"], &energy["start_cost"]], [90, 3]);
        }
    }
}

#[test]
fn a_scheduled_change_overrides_only_the_keys_that_it_changed() {
    let mut site = Site::new(Mode::Alone).shards(2).config(&rewards(5, 1)).start();
    between(&site, &rewards(5, 2), 10, 20);
    apply(&site, &rewards(7, 1), &[]).exits(0);
    between(&site, &format!("{}[energy]\nmax = 99", rewards(7, 1)), 12, 14);
    let mut player = site.player("ada");
    player.wait(13 * HOUR);
    let start = player.start(json!({"game": "bubble"}));

    // The session's config is in no event by itself, so a fresh fold has to work it out again.
    site.as_sam(&["rebuild"]).exits(0);
    site.restart();
    assert_eq!(
        [0, 11, 13, 20].map(|hours| coins_by_rule(&site, hours)),
        [[7, 1], [7, 2], [7, 2], [7, 1]].map(|coins| json!(coins))
    );
    assert_eq!(
        [11, 13, 15].map(|hours| shown(&site, "ada", NOON + hours * HOUR)["energy"]["max"].take()),
        [50, 99, 50]
    );
    let submission = player.play(&start, umpire_games::bots::Skill::Perfect);
    assert_eq!(player.settle(&submission)["payment"], "paid");
}

#[test]
fn a_change_that_is_called_off_stays_so_when_the_usual_config_changes() {
    let site = Site::new(Mode::Alone).config(&rewards(5, 1)).start();
    between(&site, &rewards(10, 1), 10, 20);
    between(&site, &rewards(5, 1), 10, 20);
    apply(&site, &rewards(7, 1), &[]).exits(0);
    assert_eq!(coins_by_rule(&site, 15), json!([7, 1]));
}

#[test]
fn editing_what_is_shown_during_a_promotion_does_not_make_the_promotion_permanent() {
    let site = Site::new(Mode::Alone).config(&rewards(5, 1)).start();
    between(&site, &rewards(10, 1), 0, 20);
    apply(&site, &rewards(10, 3), &[]).exits(0);
    apply(&site, &rewards(10, 3), &[]).exits(0).prints("nothing was recorded");
    assert_eq!([1, 20].map(|hours| coins_by_rule(&site, hours)), [json!([10, 3]), json!([5, 3])]);
}

#[test]
fn a_change_that_does_not_fit_a_scheduled_one_is_refused() {
    let site = Site::new(Mode::Alone).config(GEMS).start();
    between(&site, &format!("{GEMS}[[games.tiles.rewards]]\npay = {{ gems = 1 }}"), 10, 20);
    apply(&site, "[energy]\nmax = 80", &[]).exits(1).complains("games.tiles.rewards[0].pay.gems");
}

#[test]
fn an_edit_that_would_pay_a_once_only_reward_again_is_refused() {
    let once = |pay: &str| format!("[[games.tiles.rewards]]\nonce = true\npay = {{ {pay} }}");
    let site = Site::new(Mode::Alone).config(&once("coins = 500")).start();
    apply(&site, &once("coins = 500, xp = 1"), &[]).exits(1).complains("would be paid again");
    apply(&site, &once("coins = 600"), &[]).exits(0);
}

#[test]
fn with_own_auto_an_edited_file_is_refused_until_it_is_applied() {
    let mut site = Site::new(Mode::Nats).shards(2).config(GEMS);
    site.servers = ["data", "other"].map(|data| site.server(data).with(&["--own", "auto"]).start()).into();
    let edited = GEMS.replace("80", "90");
    site = site.config(&edited);
    site.servers[1].stop();
    site.servers[1].refuses_to_start("umpire ledger config apply");
    assert_has(&site.servers[1].log(), "energy.max");

    apply(&site, &edited, &[]).exits(0);
    site.servers[1].restart();
    apply(&site, &GEMS.replace("80", "99"), &[]).exits(0);
    site.servers[1].stop();
    site.servers[1].restart();
    assert_eq!(economy(&site)["energy"]["max"], 99);

    // Going back to an earlier file is an edit too.
    site = site.config(GEMS);
    site.servers[1].stop();
    site.servers[1].refuses_to_start("umpire ledger config apply");
}

#[test]
fn a_config_with_40_000_assets_is_refused_within_a_limit_on_processor_time() {
    let site = Site::new(Mode::Alone);
    site.folder
        .write("huge.toml", (0..40_000).map(|number| format!("[assets.a{number}]\n")).collect::<String>());
    site.shell("ulimit -t 15 && umpire config huge.toml").exits(2).complains("40000 entries");
}

#[test]
fn scheduled_changes_stack_and_calling_one_off_leaves_the_others() {
    let site = Site::new(Mode::Alone).config(&rewards(5, 1)).start();
    between(&site, &rewards(10, 1), 10, 20);
    between(&site, &rewards(5, 2), 10, 20);
    between(&site, &rewards(5, 3), 12, 14);
    assert_eq!([11, 13].map(|hours| coins_by_rule(&site, hours)), [json!([10, 2]), json!([10, 3])]);
    between(&site, &rewards(5, 1), 12, 14);
    assert_eq!(coins_by_rule(&site, 13), json!([10, 2]));
}

#[test]
fn an_asset_stays_declared_when_the_change_that_brought_it_ends() {
    let site = Site::new(Mode::Alone).config(GEMS).start();
    between(&site, &format!("[assets.eggs]\n{GEMS}start_cost = 3"), 0, 2);
    site.transfer("grants", "ada", "hunt", json!({"assets": {"eggs": 5}})).ok();
    between(&site, &format!("{GEMS}start_cost = 4"), 10, 12);
    for (hours, cost) in [(2, 10), (11, 4)] {
        let config = shown(&site, "ada", NOON + hours * HOUR);
        assert_eq!((&config["assets"]["eggs"], &config["energy"]["start_cost"]), (&json!({}), &json!(cost)));
    }
    site.as_sam(&["--now", &NOON.to_string(), "config", "show", "--usual"])
        .exits(0)
        .prints("start_cost = 10");
}

#[test]
fn an_edit_of_the_file_outlasts_a_promotion_that_has_the_same_value() {
    let site = Site::new(Mode::Alone).config(&rewards(5, 1)).start();
    apply(&site, &rewards(5, 2), &[]).exits(0);
    between(&site, &rewards(10, 2), 0, 1_000_000);
    let mut site = site.config(&rewards(10, 1));
    site.restart();
    assert_eq!(coins_by_rule(&site, 1_000_000), json!([10, 2]));
}
