//! Saving real plays as fixtures.

use super::scene::Scene;

#[test]
fn a_search_is_saved_as_fixtures_and_saving_again_keeps_what_was_blessed() {
    let Scene { site, songs, open, .. } = Scene::new();
    let harvest = "umpire ledger sessions --player ana | umpire ledger replay - -o plays";
    site.shell(harvest).exits(0).prints("Saved 4 replays in plays");
    let first = format!("plays/{}.json", songs[0]);
    assert_eq!(site.folder.read(&first), site.ledger(&format!("replay {}", songs[0])).exits(0).out);
    site.run(&["fixtures", "bless", "plays"]).exits(0).prints("4 blessed");

    let all = site.shell("umpire ledger sessions | umpire ledger replay - -o plays").exits(1);
    all.prints("4 already there, 1 with no replay")
        .complains(&format!("no replay has arrived for {}", open.session));
    assert!(site.folder.read(&first).contains("expect"));
    site.run(&["fixtures", "bless", "plays"]).exits(0).prints("4 of those with a rejected play");
    site.ledger(&format!("replay {} {}", songs[0], songs[1])).exits(2).complains("name a folder with -o");
}
