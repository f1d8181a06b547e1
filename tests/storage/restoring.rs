//! Backups that must not be taken or trusted, and what a restore ends.

use std::{io::Write, process::Stdio};

use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};
use umpire_api::Role;

use super::files;
use crate::harness::{Mode, Site, cli::UMPIRE, wait_until};

fn backed_up() -> Site {
    let site = Site::new(Mode::Alone).shards(2).start();
    site.transfer("grants", "ada", "order-1", json!({"coins": 5})).ok();
    site.as_sam(&["backup", "ledger.backup"]).exits(0);
    site
}

#[test]
fn an_interrupted_restore_is_refused_by_name_and_can_be_run_again() {
    let mut site = backed_up();
    site.stop();
    let backup = std::fs::read(site.folder.path("ledger.backup")).unwrap();
    let mut command = site.folder.command(UMPIRE, &["ledger", "restore", "-", "--data", "restored"]);
    let mut restore = command.stdin(Stdio::piped()).spawn().unwrap();
    restore.stdin.as_mut().unwrap().write_all(&backup[..backup.len() - 10]).unwrap();
    wait_until("it has not begun", || !files::read_all(&site.folder.path("restored")).is_empty());
    site.run(&["ledger", "restore", "ledger.backup", "--data", "restored"])
        .exits(1)
        .complains("another process");
    restore.kill().unwrap();
    restore.wait().unwrap();

    site.servers = vec![site.server("restored")];
    site.servers[0].refuses_to_start("unfinished restore");
    site.run(&["ledger", "restore", "ledger.backup", "--data", "restored"]).exits(0);
    site.restart();
    let order = site.transfer("grants", "ada", "order-1", json!({"coins": 5}));
    assert_eq!((order.header("umpire-repeat"), &order.ok()["coins"]), (Some("true"), &json!(5)));
}

#[test]
fn a_restore_ends_earlier_support_and_admin_tokens_and_a_new_one_works_at_once() {
    let mut site = backed_up();
    let tokens = [Role::Admin, Role::Support, Role::Backend].map(|role| site.token("kim", role));
    site.as_sam(&["staff", "revoke", "kim", "--reason", "left"]).exits(0);
    site.stop();
    site.run(&["ledger", "restore", "ledger.backup", "--data", "restored"]).exits(0).prints("new tokens");

    // Most libraries write `iat` in whole seconds.
    let now = umpire_service::now() / 1_000;
    let claims = json!({"sub": "sam", "role": "admin", "aud": "umpire", "iat": now, "exp": now + 600});
    let keys: Value = serde_json::from_str(&site.folder.read("data/keys.json")).unwrap();
    let key = EncodingKey::from_secret(keys["generations"][0]["token_secret"].as_str().unwrap().as_bytes())
        .unwrap();
    let fresh =
        jsonwebtoken::encode(&Header { kid: Some("1".to_owned()), ..Header::default() }, &claims, &key)
            .unwrap();

    site.servers = vec![site.server("restored")];
    for _ in 0..2 {
        site.restart();
        let status = |token: &String| site.servers[0].client().bearing(token).get("/v1/ledger").status;
        assert_eq!(tokens.each_ref().map(status), [401, 401, 200]);
        assert_eq!(status(&fresh), 200);
    }
}

#[test]
fn a_backup_does_not_replace_another_ledgers() {
    let site = backed_up();
    let other = Site::new(Mode::Alone).start();
    let path = site.folder.path("ledger.backup");
    let before = std::fs::read(&path).unwrap();
    other.as_sam(&["backup", path.to_str().unwrap()]).exits(1).complains("another ledger");
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[test]
fn what_an_old_restore_left_behind_does_not_get_a_served_ledger_deleted() {
    let mut site = backed_up();
    site.stop();
    site.folder.write("data/restoring-abc/shard-0/lock", "");
    std::fs::remove_file(site.folder.path("data/ledger.json")).unwrap();
    site.servers[0].refuses_to_start("umpire ledger salvage");
    site.run(&["ledger", "restore", "ledger.backup", "--data", "data"])
        .exits(1)
        .complains("already holds a ledger");
}
