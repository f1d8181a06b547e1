//! Lists of ids, as they are typed, piped and saved.

use std::collections::BTreeSet;

use super::scene::{Scene, id};
use crate::harness::Site;

/// The ids that a correction tries, whether or not it may make it.
fn tried(site: &Site, before: &str, arguments: &str) -> Vec<String> {
    let run = site.shell(&format!("{before} umpire ledger accept {arguments} --reason bug --dry-run --json"));
    run.complains("Dry run").json_lines().iter().map(id).collect()
}

#[test]
fn every_id_on_a_line_is_taken() {
    let Scene { site, faulty: [ben, cho], cheat, .. } = Scene::new();
    let all = [ben.clone(), cho.clone(), cheat.clone()];
    assert_eq!(tried(&site, &format!("echo '{ben} {cho}, {cheat}' |"), "-"), all);
    assert_eq!(tried(&site, "", &format!("{ben}, '{cho};{cheat}'")), all);
}

#[test]
fn a_list_with_anything_else_in_it_changes_nothing() {
    let Scene { site, faulty: [ben, cho], .. } = Scene::new();
    let heads = site.heads();
    for line in [format!("{ben} and {cho}"), format!("{ben} {}", &cho[..20])] {
        site.shell(&format!("echo '{line}' | umpire ledger accept - --reason bug"))
            .exits(2)
            .complains("line 1");
        site.ledger(&format!("accept {line} --reason bug")).exits(1).complains("nothing was changed");
    }
    site.ledger("sessions --client ''").exits(2).complains("--client is empty");
    assert_eq!(site.heads(), heads);
}

#[test]
fn a_spreadsheets_column_and_powershells_output_are_read() {
    let Scene { site, faulty: [ben, cho], .. } = Scene::new();
    let powershell = format!("\u{feff}\r\nsession\r\n-------\r\n{ben}\r\n{cho}\r\n\r\n");
    for file in [
        format!("Session ID\r\n{ben}\r\n{cho}\r\n").into_bytes(),
        [b"Player;Session\rJos\xe9;", ben.as_bytes(), b"\rcho;", cho.as_bytes()].concat(),
        powershell.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        site.folder.write("ids", file);
        assert_eq!(tried(&site, "", "- < ids"), [ben.clone(), cho.clone()]);
    }
}

#[test]
fn our_own_exports_are_read() {
    let Scene { site, .. } = Scene::new();
    let events = site.ledger("export").json_lines();
    let all: BTreeSet<_> = events.iter().filter(|event| event["session"].is_string()).map(id).collect();
    for format in ["csv", "jsonl"] {
        let ids = tried(&site, &format!("umpire ledger export --format {format} |"), "-");
        assert_eq!(BTreeSet::from_iter(ids), all, "{format}");
    }
}
