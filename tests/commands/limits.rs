//! Input at and past the limits, with 256 MiB of address space.

#![cfg(target_os = "linux")]

use std::fs::File;

use serde_json::json;

use crate::harness::{
    MEMORY_CAP,
    cli::{Folder, Run, SEED, UMPIRE},
};

fn capped(folder: &Folder, arguments: &[&str]) -> Run {
    let script = format!(r#"{MEMORY_CAP} && exec "$0" "$@""#);
    let shell = [&["-c", &script, UMPIRE], arguments].concat();
    folder.command("sh", &shell).output().unwrap().into()
}

fn swaps(count: usize, extra: &str) -> String {
    let inputs = vec![r#"{"at": 0, "do": "swap"}"#; count].join(",\n");
    format!(
        r#"{{"rules": 1, "game": "bubble", "seed": "{SEED}", "setup": {{"open_level": 1}}, {extra} "inputs": [{inputs}]}}"#
    )
}

#[test]
fn past_a_limit_each_file_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("1-inputs.json", swaps(10_001, ""));
    folder.write("2-nesting.json", swaps(0, &format!(r#""extra": {}"#, "[".repeat(500_000))));
    folder.write("3-size.json", swaps(0, &format!(r#""extra": "{}","#, "x".repeat(1 << 20))));
    // Sparse, so it costs no disk, but four times the cap if it were read.
    File::create(folder.path("4-huge.json")).unwrap().set_len(1 << 30).unwrap();
    folder.write("5-length.umpr", [&b"UMPR\x01\x01"[..], &[0; 32], b"\x01\x01\xfc\xff\xff\xff\x7f"].concat());
    folder.write("6-fine.json", swaps(1, ""));

    let run = capped(&folder, &["verify", "--json", "."]).exits(2);
    let codes: Vec<_> = run.json_lines().iter().map(|line| line["error"]["code"].clone()).collect();
    assert_eq!(json!(codes), json!(["too_large", "too_large", "too_large", "too_large", "malformed", null]));
    run.complains("1-inputs.json: a replay has at most 10000 inputs")
        .complains("2-nesting.json: the JSON is nested more than 32 deep")
        .complains("3-size.json: a replay has at most 1 MiB")
        .complains("4-huge.json: a replay has at most 1 MiB");
    capped(&folder, &["fixtures", "check", "."]).exits(2).prints("1 failed, 5 unreadable");
}

#[test]
fn endless_standard_input_is_refused() {
    let folder = Folder::new();
    let shell = ["-c", &format!(r#"{MEMORY_CAP} && yes | "$0" verify -"#), UMPIRE];
    Run::from(folder.command("sh", &shell).output().unwrap()).exits(2).complains("at most 1 MiB");
}

#[test]
fn at_the_limits_every_command_works() {
    let folder = Folder::new();
    // Indented and in UTF-16, it is well over 1 MiB, but says no more.
    let roomy = swaps(10_000, "").replace('\n', &format!("\r\n{}", " ".repeat(40)));
    folder.write(
        "a.json",
        format!("\u{feff}{roomy}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    folder.write("b.json", swaps(10_000, ""));
    capped(&folder, &["verify", "."]).exits(0).prints("2 verified");
    let steps = capped(&folder, &["trace", "--json", "b.json"]).exits(0).json()["steps"].take();
    assert_eq!(steps.as_array().unwrap().len(), 10_000);
    capped(&folder, &["fixtures", "bless", "b.json"]).exits(0).prints("1 blessed");
}
