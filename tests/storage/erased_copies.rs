//! No process serves or backs up an erased player, and `compact` fails while a copy remains.

use umpire_api::Role;

use super::{
    archive::with_shared_folder,
    erasure::{ADA, NOTE, erase, lived_in, traces},
    files::position,
};
use crate::harness::{Mode, Site, wait_until};

/// Returns the site, and which of its last two servers owns the shard.
fn with_a_follower(site: Site) -> (Site, usize) {
    let mut site = lived_in(site);
    site.stop();
    let member = |data| site.server(data).with(&["--own", "auto", "--roles", "ledger"]).start();
    site.servers = vec![
        site.server("front").with(&["--roles", "gateway,worker"]).start(),
        member("data"),
        member("other"),
    ];
    let has = |index: usize, metric| site.servers[index].client().metric(metric) == Some(1.0);
    let mut owner = None;
    // The one that joined may first be handed the shard.
    wait_until("the shard has no follower", || {
        std::thread::sleep(std::time::Duration::from_secs(2));
        owner = [1, 2].into_iter().find(|&index| {
            has(index, r#"umpire_shard_up{shard="0"}"#)
                && has(3 - index, r#"umpire_shard_following{shard="0"}"#)
        });
        owner.is_some()
    });
    (site, owner.unwrap())
}

#[track_caller]
fn assert_serves_no_trace(site: &Site) {
    for route in ["/v1/shards/0/log", "/v1/shards/0/outline"] {
        let answer = site.staff(Role::Admin).get(route);
        assert_eq!(
            (answer.status, position(&answer.bytes, ADA), position(&answer.bytes, NOTE)),
            (200, None, None)
        );
    }
    assert!(site.as_sam(&["export"]).exits(0).out.contains("erased-"));
    // The backend may download the ledger, and has no right to its upkeep.
    let token = site.token("nightly", Role::Backend);
    site.run(&["ledger", "--url", &site.url(), "--token", &token, "backup", "new.backup"]).exits(0);
    assert!(traces(&site.folder.path("new.backup")).is_empty());
    site.run(&["ledger", "restore", "new.backup", "--check"]).exits(0);
}

#[test]
fn before_any_compaction_neither_the_log_nor_a_backup_has_an_erased_player() {
    let site = lived_in(Site::new(Mode::Alone));
    erase(&site);
    assert_serves_no_trace(&site);
}

#[test]
fn with_no_shared_archive_compact_fails_and_the_next_owner_serves_no_erased_player() {
    let (mut site, owner) = with_a_follower(Site::new(Mode::Nats));
    erase(&site);
    for _ in 0..2 {
        site.as_sam(&["compact"]).exits(1).prints("still in the EVENTS stream").prints("archive.url");
    }
    site.servers[owner].stop();
    assert_serves_no_trace(&site);
}

#[test]
fn with_a_shared_archive_compact_ends_only_once_the_followers_copy_is_gone() {
    let (site, _) = with_a_follower(with_shared_folder(Site::new(Mode::Nats), ""));
    erase(&site);
    site.as_sam(&["compact"]).exits(0);
    for folder in ["data", "other", "archive"] {
        assert_eq!(traces(&site.folder.path(folder)), [] as [std::path::PathBuf; 0]);
    }
}

#[test]
fn a_players_own_export_has_no_reason_for_a_correction() {
    let site = lived_in(Site::new(Mode::Alone));
    site.as_sam(&["freeze", ADA, "--reason", "plays three songs at once"]).exits(0);
    let export =
        site.as_sam(&["export", "--player", ADA, "--for-player"]).exits(0).prints("frozen").prints(NOTE);
    assert!(!export.out.contains("three songs"));
}

#[test]
fn after_a_move_to_a_shared_archive_the_folders_own_keeps_no_erased_player() {
    let mut site = lived_in(Site::new(Mode::Alone));
    site.as_sam(&["compact"]).exits(0);
    site.stop();
    site.shell("cp -r data/archive shared").exits(0);
    let url = format!("file://{}", site.folder.path("shared").display());
    site.server("data").with(&["--archive", &url]).start().stop();
    // The folder remembers the archive.
    site.restart();
    erase(&site);
    site.as_sam(&["compact"]).exits(0);
    assert!(["data", "shared"].iter().all(|folder| traces(&site.folder.path(folder)).is_empty()));
}
