//! Granting from a file, undoing a batch, and taking unlocks back.

use serde_json::{Value, json};
use umpire_api::Role;
use umpire_games::bots::Skill;

use super::scene::{PLAYERS, Scene, play};
use crate::harness::{Mode, NOON, Site, cli::Run};

const ASSETS: &str = "[assets.gems]";

impl Site {
    pub(super) fn grant_file(&self, text: impl AsRef<[u8]>, options: &str) -> Run {
        self.folder.write("grants.csv", text);
        self.ledger(&format!("grant --from grants.csv --reason outage {options}"))
    }

    fn coins(&self, players: &[&str]) -> Vec<Value> {
        players.iter().map(|player| self.served(player)["coins"].clone()).collect()
    }

    /// Runs a bulk correction on what a search finds, and returns its batch.
    fn correct_all(&self, search: &str, correction: &str) -> String {
        let script = format!("umpire ledger {search} | umpire ledger {correction} - --reason oops --json");
        self.shell(&script).exits(0).json_lines()[0]["batch"].as_str().unwrap().to_owned()
    }
}

fn batch(run: Run) -> String {
    run.exits(0).json()["batch"].as_str().unwrap().to_owned()
}

fn with_players(mode: Mode) -> Site {
    let site = Site::new(mode).shards(3).config(ASSETS).start();
    for player in ["ana", "ben", "Zoë"] {
        site.veteran(player);
    }
    site
}

#[test]
fn a_file_is_granted_once_however_it_is_saved_sorted_or_added_to() {
    let site = with_players(Mode::Split);
    let clean = "player,coins,gems,cookie\nana,1500,,2\nZoë,5,3,\n";
    site.grant_file(clean, "--dry-run")
        .exits(0)
        .prints("2 players (0 new), in all: 1505 coins, 2 food, 3 gems");
    assert_eq!(site.coins(&["ana"]), [0]);
    let first = batch(site.grant_file(clean, "--json"));

    let utf_16: Vec<u8> =
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        "\u{feff}sep=;\r\nOutage of the 3rd;;;\r\n\r\nPlayer ID;Cookie;Coins;Gems;Notes;\r\nZoë;;5,00;3;\"a; b\";\r\n;;;\r\nana;2;1 500;0;;".as_bytes(),
        b"\"player\",coins,food,assets\r ana ,\"1,500\",cookie=2,\rZo\xc3\xab,5,,gems=3",
        &utf_16,
    ] {
        let again = site.grant_file(saved, "--json").exits(0).json();
        assert_eq!((&again["granted"], &again["repeats"], &again["batch"]), (&json!(0), &json!(2), &json!(first)));
    }
    site.grant_file(format!("{clean}ben,7,,"), "")
        .exits(0)
        .prints("1 player")
        .prints("2 rows already granted");
    site.grant_file("player,coins\nben,70", "").exits(1).complains("already has another grant");
    site.folder.write("grants.csv", clean);
    site.ledger("grant --from grants.csv --reason 'Outage '").exits(1).complains("already has another grant");
    assert_eq!(site.coins(&["ana", "ben", "Zoë"]), [1_500, 7, 5]);
    assert_eq!(
        (&site.served("ana")["food"], &site.served("Zoë")["assets"]),
        (&json!({"cookie": 2}), &json!({"gems": 3}))
    );
    site.audits_clean();
}

#[test]
fn one_bad_row_stops_the_whole_file() {
    let site = with_players(Mode::Alone);
    site.veteran("76561198000000000");
    let before = site.heads();
    for (rows, options, status, complaint) in [
        ("Ben,5", "", 1, "line 4: there is no player \"Ben\" in this ledger: did you mean \"ben\"?"),
        ("7.65612E+16,5", "--new-players", 2, "rounded"),
        ("76561198000000000,5", "", 2, "rounded"),
        (
            "76561198000000123,5\n76561198000000100,5",
            "--new-players",
            1,
            "line 5: 76561198000000100 looks like",
        ),
        ("Total,10", "--new-players", 1, "a row of totals"),
        ("Zoe\u{308},5", "--new-players", 1, "apart from its letter"),
        ("#N/A,5", "--new-players", 1, "a spreadsheet's doing"),
        ("ana,5", "", 2, "on line 2 too"),
        ("ben,-5", "", 2, "negative"),
        ("ben,1.500", "", 2, "thousands or a fraction"),
        ("ben,1,500", "", 2, "3 cells"),
        ("ben,\"5\nZoë,5", "", 2, "line 4 has a quote that is not closed"),
        (",5", "", 2, "names no player"),
        ("ben,9007199254740992", "", 1, "overflow"),
    ] {
        site.grant_file(format!("player,coins\nana,5\n\n{rows}"), options).exits(status).complains(complaint);
    }
    site.grant_file("player,coins,\nana,1,500", "").exits(2).complains("no heading");
    site.grant_file("player,coinz\nana,5", "").exits(2).complains("--ignore \"coinz\"");
    site.grant_file("ana,5\nplayer,coins\nben,5", "").exits(2).complains("above the heading");
    site.ledger("grant --from /dev/null ana --reason both").exits(2);
    site.grant_file("ana,5\nben,5", "").exits(2).complains("no heading");
    site.grant_file(b"player,coins\nZo\xeb,5", "").exits(2).complains("save it as UTF-8");
    assert_eq!(site.heads(), before);
    site.grant_file("player,coins\n=\"76561198000000000\",5", "").exits(0);
}

#[test]
fn an_import_is_undone_with_its_progress_and_can_then_be_made_again() {
    let site = with_players(Mode::Nats);
    let (ana, newcomer) = (site.served("ana"), site.served("p7"));
    let rows = (0..1_200).map(|number| format!("p{number},10,400,3,luxe,classic,1=3 2=1\n"));
    let file = format!(
        "player,coins,xp,completions,pets,watches,stars\nana,1,999999,,,,\n{}",
        rows.collect::<String>()
    );
    let import = batch(site.grant_file(&file, "--new-players --json"));
    let imported = site.served("p7");
    assert_eq!((&imported["open_level"], &imported["completions"]), (&json!(3), &json!(3)));
    assert_eq!(site.ledger("players --json").exits(0).json_lines().len(), 1_203);

    let undo = format!("undo {import}");
    site.ledger(&format!("{undo} --dry-run")).exits(0).prints("1201 changes would be undone");
    assert_eq!(site.served("p7"), imported);
    site.ledger(&undo).exits(0).prints("1201 changes undone").prints("-12001 coins");
    assert_eq!((site.served("ana"), site.served("p7")), (ana, newcomer));
    site.ledger(&undo).exits(0).prints("0 changes undone, 1201 undone already");

    site.grant_file(&file, "").exits(0).prints("Granted to 1201 players");
    site.grant_file(&file, "").exits(0).prints("Nothing was changed");
    site.ledger(&undo).exits(0).prints("0 changes undone");
    assert_eq!(site.served("p7"), imported);
    site.ledger("undo b0000000000000001").exits(1).complains("there is no batch");
    site.audits_clean();
}

#[test]
fn undo_takes_back_each_kind_of_bulk_correction() {
    let Scene { site, .. } = &Scene::new();
    let standing = |player| {
        let mut standing = site.served(player);
        // A refund that fills the meter stops its timer.
        standing["next_energy_at"].take();
        standing
    };
    let state = || {
        let sessions = site.ledger("sessions --json").exits(0).out;
        (PLAYERS.map(standing), sessions, site.ledger("review list --json").exits(0).out)
    };
    let before = state();
    for (search, correction) in [
        ("sessions --status rejected", "accept"),
        ("sessions --payment paid", "reverse"),
        ("sessions --payment paid", "reverse --with-unlocks"),
        ("sessions --player ana", "refund"),
        ("review list", "review approve"),
        ("review list", "review reject"),
    ] {
        // Twice, since what was undone can be done again.
        for _ in 0..2 {
            let batch = site.correct_all(search, correction);
            assert_ne!(state(), before, "{correction}");
            site.ledger(&format!("undo {batch} --reason 'wrong list'")).exits(0);
            assert_eq!(state(), before, "{correction}");
        }
    }
    let scan = site.ledger("scan --queue").exits(0);
    assert_ne!(state(), before);
    site.ledger(scan.err.lines().find_map(|line| line.split_once("umpire ledger ")).unwrap().1).exits(0);
    assert_eq!(state(), before);
    site.audits_clean();
}

#[test]
fn undo_leaves_what_was_corrected_since_and_a_voided_session_can_be_settled_again() {
    let Scene { site, faulty, open, .. } = &Scene::new();
    let accepted = site.correct_all("sessions --client 1.4.2 --since 'last night'", "accept");
    site.ledger(&format!("reverse {} --reason 'a cheat after all'", faulty[0])).exits(0);
    site.ledger(&format!("undo {accepted}"))
        .exits(1)
        .prints("1 change undone")
        .complains("has been corrected since");

    let refunded = site.correct_all("sessions --status open", "refund");
    site.ledger(&format!("undo {refunded}")).exits(0);
    let mut eli = site.player("eli");
    let submission = eli.play(open, Skill::Good);
    assert_eq!(eli.settle(&submission)["payment"], "paid");
}

#[test]
fn a_reversal_with_unlocks_leaves_what_the_player_would_have_had() {
    let site = Site::new(Mode::Alone).start();
    let mut ana = site.veteran("ana");
    let modest = play(&mut ana, "1.0", Skill::Poor, 0);
    let before = site.served("ana");
    let mistake = "grant ana --xp 999999 --pet luxe --watch classic --stars 9=3 --reason typo --json";
    let mistake = site.ledger(mistake).exits(0).json()["grant"].as_str().unwrap().to_owned();
    let best = play(&mut ana, "1.0", Skill::Perfect, 0);
    let inflated = site.served("ana");
    assert_eq!(inflated["level"], 50);

    // As a ledger of the first release has it: already reversed, with the levels left.
    site.ledger(&format!("reverse {mistake} --reason typo")).exits(0).prints("who still has");
    site.ledger(&format!("reverse {mistake} --with-unlocks --reason typo"))
        .exits(0)
        .prints("took back level 50");
    site.ledger(&format!("reverse {mistake} --with-unlocks --reason typo"))
        .exits(1)
        .complains("already been reversed");
    let after = site.served("ana");
    site.transfer("grants", "twin", "same", json!({"xp": after["xp"]})).ok();
    for field in ["level", "pets", "songs", "watches", "stars", "open_level"] {
        assert_eq!(after[field], site.served("twin")[field], "{field}");
    }
    assert_eq!(
        (&after["best_scores"], &after["completions"]),
        (&inflated["best_scores"], &inflated["completions"])
    );

    site.ledger(&format!("reverse {best} --with-unlocks --reason cheat")).exits(0);
    assert_eq!(site.served("ana")["best_scores"], before["best_scores"]);
    site.ledger(&format!("reinstate {best} {mistake} --reason right")).exits(0);
    assert_eq!(site.served("ana"), inflated);

    let reversal = json!({"correction": "reverse", "with_unlocks": true, "reason": "mine"});
    site.staff(Role::Backend)
        .post(&format!("/v1/sessions/{modest}/corrections"), &reversal)
        .refused(403, "forbidden");
    site.audits_clean();
}

#[test]
fn a_pet_that_two_grants_gave_stays_until_both_are_taken_back() {
    let site = with_players(Mode::Alone);
    let has_luxe = || site.served("ana")["pets"].as_array().unwrap().contains(&json!("luxe"));
    let wrong = batch(site.grant_file("player,pets,coins\nana,luxe,500", "--json"));
    let right = batch(site.grant_file("player,pets,coins\nana,luxe,50", "--request-id right --json"));
    site.ledger(&format!("undo {wrong}")).exits(0);
    assert!(has_luxe());
    site.ledger(&format!("undo {right}")).exits(0);
    assert!(!has_luxe());
}

#[test]
fn neither_a_rerun_nor_a_second_refund_gives_again_what_was_meant_once() {
    let site = with_players(Mode::Alone);
    site.grant_file("player,coins\nana,5", "").exits(0);
    let grants = "export --player ana --kind granted | tail -1";
    let script = format!("umpire ledger {grants} | umpire ledger reverse - --reason cheat");
    site.ledger(&format!("undo {}", site.correct_all(grants, "reverse"))).exits(0);
    site.shell(&script).exits(0);
    site.grant_file("player,coins\nana,5", "").exits(0).prints("1 of those reversed since");

    let ben = site.player("ben");
    ben.start_rhythm();
    ben.start_rhythm();
    let refunds = site.correct_all("sessions --player ben | tail -1", "refund");
    site.transfer("spends", "ben", "all", json!({"energy": 50})).ok();
    site.run(&["ledger", "undo", &refunds, "--data", "data", "--now", &NOON.to_string()])
        .exits(1)
        .complains("has been used");
}
