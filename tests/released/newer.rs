//! What a newer release wrote is refused by name, and left as it is.

use std::fs;

use super::{copy_of, files};
use crate::harness::Server;

#[test]
fn a_ledger_of_a_newer_format_is_refused_and_untouched() {
    let folder = copy_of("v1");
    let manifest = folder.read("ledger/ledger.json");
    folder.write("ledger/ledger.json", manifest.replace(r#""format":1"#, r#""format":200"#));
    let before = files(&folder.path("ledger"));

    let cause = "ledger.json has format version 200";
    Server::new(folder.path(""), &["--data", "ledger", "--sandbox"]).refuses_to_start(cause);
    let commands: [&[&str]; 7] = [
        &["ledger", "player", "ada"],
        &["ledger", "grant", "ada", "--coins", "1", "--reason", "a test", "--request-id", "a"],
        &["ledger", "audit"],
        &["ledger", "rebuild"],
        &["ledger", "backup", "new.umpb"],
        &["token", "--player", "ada"],
        &["keys", "list"],
    ];
    for command in commands {
        folder.run(&[command, &["--data", "ledger"]].concat()).exits(2).complains(cause);
    }
    folder.run(&["ledger", "restore", "backup.umpb", "--data", "ledger"]).exits(1);
    assert!(files(&folder.path("ledger")) == before);
}

#[test]
fn a_backup_of_a_newer_format_is_refused_and_untouched() {
    let folder = copy_of("v1");
    let mut backup = fs::read(folder.path("backup.umpb")).unwrap();
    backup[4] = 200;
    folder.write("backup.umpb", &backup);

    let restore = folder.run(&["ledger", "restore", "backup.umpb", "--data", "restored"]);
    restore.exits(2).complains("backup.umpb").complains("version 200");
    assert!(!folder.path("restored").exists());
    folder.run(&["ledger", "backup", "backup.umpb", "--data", "ledger"]).exits(2).complains("backup.umpb");
    assert!(fs::read(folder.path("backup.umpb")).unwrap() == backup);
}
