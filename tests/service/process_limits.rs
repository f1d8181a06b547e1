//! The limits and the variables that a supervisor gives a process.

use serde_json::json;
use umpire_api::Role;

use crate::harness::{Mode, Site, eventually};

#[test]
fn too_few_open_files_for_its_shards_is_refused_before_the_ledger_is_made() {
    let site = Site::new(Mode::Alone).shards(64);
    let mut server = site.server("data");
    server.run_under(&["prlimit", "--nofile=1024"]);
    server.refuses_to_start("too few for 64 shards");
    assert!(!site.folder.path("data/ledger.json").exists());
}

#[test]
fn a_limit_on_file_size_stops_the_shard_as_a_full_disk_does() {
    let mut site = Site::new(Mode::Alone).start();
    let id = site.servers[0].id();
    let limit = |bytes: &str| site.shell(&format!("prlimit --pid {id} --fsize={bytes}:")).exits(0);
    limit("100000");
    let backend = site.staff(Role::Backend);
    let mut orders = 0;
    let order =
        |number: u32| json!({"request_id": number.to_string(), "reason": "long ".repeat(190), "coins": 1});
    eventually(|| {
        for _ in 0..20 {
            orders += 1;
            if backend
                .once("POST", "/v1/players/ada/grants", order(orders).to_string().as_bytes())
                .unwrap()
                .status
                == 503
            {
                return Ok(());
            }
        }
        Err("the limit was not reached".to_owned())
    });
    site.servers[0].waits_to_log("File too large");
    limit("unlimited");
    assert_eq!(backend.post("/v1/players/ada/grants", &order(orders)).ok()["coins"], orders);
    site.audits_clean();
}

#[test]
fn an_empty_variable_is_an_unset_one() {
    let mut site = Site::new(Mode::Alone);
    let names = site.run(&["serve", "--help"]).exits(0).out;
    let names = names.split(|letter: char| !letter.is_ascii_uppercase() && letter != '_');
    let empty: Vec<_> =
        names.filter(|name| name.starts_with("UMPIRE_")).map(|name| format!("{name}=")).collect();
    assert!(empty.len() > 10);
    site.servers = vec![site.server("data").without("--config").without("--keys")];
    site.servers[0].wrapper = [&["env".to_owned()], &empty[..]].concat();
    site.restart();
    site.shell("UMPIRE_KEYS= UMPIRE_DATA=data umpire token --player ada").exits(0);
    site.shell("UMPIRE_TZ= UMPIRE_TOKEN= UMPIRE_URL= umpire ledger --data data audit").exits(0);
}
