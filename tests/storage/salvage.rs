//! Saving what is sound in a damaged ledger.

use std::fs;

use super::{
    damage::{coins, grant},
    files,
};
use crate::harness::{Mode, Site};

/// 40 grants, half of them sealed, and then a kill.
fn killed() -> Site {
    let mut site = Site::new(Mode::Alone).start();
    for number in 0..40 {
        grant(&site, number).ok();
        if number == 19 {
            site.as_sam(&["compact"]).exits(0);
        }
    }
    site.kill();
    site
}

/// Damages the file that holds the recent commits, salvages the ledger, and serves the result.
fn salvage(site: &mut Site, damage: impl FnOnce(&mut Vec<u8>), status: i32, words: &str) {
    let shard = site.folder.path("data/shard-0");
    let is_log = |path: &std::path::Path| path.to_string_lossy().starts_with("log") && path.ends_with("db");
    let (path, mut bytes) = files::read_all(&shard).into_iter().rfind(|(path, _)| is_log(path)).unwrap();
    damage(&mut bytes);
    fs::write(shard.join(&path), &bytes).unwrap();
    site.servers[0].refuses_to_start("umpire ledger salvage");

    site.run(&["ledger", "salvage", "--data", "data", "--to", "saved"]).exits(status).prints(words);
    assert!(fs::read(shard.join(&path)).unwrap() == bytes);
    site.run(&["ledger", "salvage", "--data", "data", "--to", "saved"]).exits(2).complains("already holds");
    site.servers = vec![site.server("saved").start()];
    site.audits_clean();
}

#[test]
fn nothing_is_lost_if_only_sleds_own_bytes_are_damaged() {
    let mut site = killed();
    salvage(&mut site, |bytes| bytes[..64].fill(0xff), 0, "Nothing is lost");
    assert_eq!(coins(&site), [10; 4]);
}

#[test]
fn the_commits_after_a_damaged_one_are_saved_and_resending_pays_once() {
    let mut site = killed();
    let damage = |bytes: &mut Vec<u8>| {
        // sled may hold a commit more than once.
        while let Some(at) = files::position(bytes, "\u{2}30") {
            bytes[at + 1] ^= 1;
        }
    };
    salvage(&mut site, damage, 1, "LOST");
    assert!((35..40).contains(&coins(&site).iter().sum::<u64>()));
    for number in 0..40 {
        grant(&site, number).ok();
    }
    assert_eq!(coins(&site), [10; 4]);
}
