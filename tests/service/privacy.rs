//! What other users of the machine, support and the network can read by default.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
};

use serde_json::json;
use umpire_api::Role;

use crate::harness::{Mode, Server, Site, assert_has};

#[test]
fn folders_and_archives_are_their_owners_alone_even_those_that_were_not() {
    let site = Site::new(Mode::Alone);
    let archive = format!("[archive]\nurl = 'file://{}'", site.folder.path("archive").display());
    let mut site = site.config(&archive);
    site.servers = vec![site.server("data")];
    site.servers[0].run_under(&["sh", "-c", "umask 022 && exec \"$@\"", "sh"]);
    site.restart();
    site.transfer("grants", "ada", "order", json!({"coins": 1})).ok();
    site.as_sam(&["compact"]).exits(0);
    site.stop();
    let is_private = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o077 == 0;
    let folders = ["data", "data/shard-0", "archive"].map(|name| site.folder.path(name));
    for entry in folders.iter().flat_map(walkdir::WalkDir::new).map(Result::unwrap) {
        assert!(is_private(entry.path()), "{entry:?}");
    }

    folders.iter().for_each(|folder| fs::set_permissions(folder, Permissions::from_mode(0o755)).unwrap());
    site.restart();
    assert!(folders.iter().all(|folder| is_private(folder)));
}

#[test]
fn by_default_support_can_neither_download_the_ledger_nor_read_the_feed() {
    let site = Site::new(Mode::Alone).start();
    for route in ["/v1/shards/0/log", "/v1/events"] {
        site.staff(Role::Support).get(route).refused(403, "forbidden");
        assert_eq!(site.staff(Role::Backend).get(route).status, 200);
    }
}

#[test]
fn off_loopback_the_metrics_need_a_token_or_their_own_listener() {
    let mut site = Site::new(Mode::Alone).start();
    let proxied = site.servers[0].client().with_header("x-forwarded-for", "192.0.2.7");
    proxied.get("/metrics").refused(401, "unauthorized");
    site.stop();

    let own_listener = Server::new(site.folder.path(""), &[]);
    site.servers[0].host = "0.0.0.0";
    site.servers[0].arguments.extend(["--metrics-listen".to_owned(), own_listener.address()]);
    site.restart();
    site.servers[0].client().get("/metrics").refused(401, "unauthorized");
    site.player("ada").client.get("/metrics").refused(403, "forbidden");
    site.servers[0].client().get("/readyz").ok();
    for client in [site.staff(Role::Support), own_listener.client()] {
        assert_has(&client.get("/metrics").text(), "umpire_shard_up");
    }
}
