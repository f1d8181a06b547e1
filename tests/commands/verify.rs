use serde_json::{Value, json};

use crate::harness::cli::{Folder, GAMES, Run, UMPIRE, bot, fixture, piped};

fn honest() -> String {
    fixture("wind/end-complete-all-steady").to_string()
}

fn cheat() -> String {
    fixture("rhythm/rejected-score-mismatch-with-a-trail").to_string()
}

fn field(lines: &[Value], name: &str) -> Value {
    lines.iter().map(|line| line[name].clone()).collect()
}

#[test]
fn a_mismatch_exits_1_with_claimed_against_simulated() {
    let words = "claimed 200, simulated 150; the trail first differs at 2310 ms";
    piped(&["verify", "-"], cheat()).exits(1).prints("rejected, score_mismatch").prints(words);
    let verdict = piped(&["verify", "--json", "-"], cheat()).exits(1).json();
    assert_eq!((&verdict["file"], &verdict["outcome"]["score"]), (&json!("-"), &json!(150)));
    assert_eq!(verdict["mismatch"]["first_difference"]["simulated"], json!({"at": 2_310, "score": 150}));
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let folder = Folder::new();
    folder.write("in/a.json", honest());
    folder.write("in/b.json", &honest()[..50]);
    folder.write("in/c/deep.JSON", cheat());
    folder.write("in/d.dat", bot(GAMES[2], &["--compact"]).bytes);
    folder.write("in/README.md", "# Replays");
    folder.write("in/.cache/e.json", "hidden");

    let run = folder.run(&["verify", "--json", "in", "gone.json"]).exits(2);
    let lines = run.json_lines();
    assert_eq!(
        field(&lines, "file"),
        json!(["in/a.json", "in/b.json", "in/c/deep.JSON", "in/d.dat", "gone.json"])
    );
    assert_eq!(field(&lines, "status"), json!(["verified", null, "rejected", "verified", null]));
    assert_eq!(
        (&lines[1]["error"]["code"], &lines[4]["error"]["code"]),
        (&json!("malformed"), &json!("not_found"))
    );
    run.complains("in/b.json: the JSON stops")
        .complains("gone.json: there is no such")
        .complains("skipped in/README.md");
    folder.run(&["verify", "in"]).exits(2).prints("2 verified, 1 rejected, 1 unreadable");
}

#[test]
fn a_large_folder_comes_out_in_order() {
    let folder = Folder::new();
    let names: Vec<String> = (0..1_100).map(|number| format!("in/{number:04}.json")).collect();
    let honest = honest();
    names.iter().rev().for_each(|name| folder.write(name, &honest));
    assert_eq!(field(&folder.run(&["verify", "--json", "in"]).exits(0).json_lines(), "file"), json!(names));
}

#[test]
fn an_empty_folder_is_not_a_pass() {
    Folder::new().run(&["verify", "."]).exits(2).complains("holds no replay files");
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let folder = Folder::new();
    folder.write("elsewhere/a.json", honest());
    folder.write("in/z.json", honest());
    for (link, target) in [("in/linked", "../elsewhere"), ("in/loop", "."), ("in/.#z.json", "editor.lock")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    let run = folder.run(&["verify", "--json", "in"]).exits(2).complains("in/loop: this link leads back");
    assert_eq!(field(&run.json_lines(), "file"), json!(["in/linked/a.json", "in/loop", "in/z.json"]));
}

#[cfg(unix)]
#[test]
fn names_and_contents_cannot_drive_the_terminal() {
    let folder = Folder::new();
    folder.write("a\x1b[2J\n.json", honest().replace("starter", r"\u001b[2J"));
    folder.write("b\u{9b}2J.json", honest().replace("\"wind\"", r#""\u001b[2J\u202e""#));
    for arguments in [&["verify", "."][..], &["verify", "--json", "."], &["trace", "a\x1b[2J\n.json"]] {
        let Run { out, err, .. } = folder.run(arguments);
        assert!(
            out.contains("[2") && !(out + &err).contains(['\x1b', '\u{9b}', '\u{202e}']),
            "{arguments:?}"
        );
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_changes_no_exit_status() {
    let folder = Folder::new();
    let honest = honest();
    // More than a buffer of output comes before the file that fails.
    (0..200).for_each(|number| folder.write(&format!("in/a/{number}.json"), &honest));
    folder.write("in/z.json", cheat().replace("\"score\":150", "\"score\":151"));
    let (game, setup) = GAMES[0];
    for (arguments, status) in [
        (&["verify", "in/a"][..], 0),
        (&["verify", "in"], 1),
        (&["verify", "--json", "in"], 1),
        (&["fixtures", "check", "in"], 1),
        (&["fixtures", "check", "--json", "in"], 1),
        (&["trace", "in/z.json"], 0),
        (&["deal", game, "--seed", crate::harness::cli::SEED, "--setup", setup], 0),
        (&["bot", game, "--seed", crate::harness::cli::SEED, "--setup", setup, "--compact"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::from(folder.command(UMPIRE, arguments).stdout(writer).output().unwrap());
        assert_eq!(run.exits(status).err, "", "{arguments:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let folder = Folder::new();
    folder.write("a.json", honest());
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let run = Run::from(folder.command(UMPIRE, &["verify", "a.json"]).stdout(full).output().unwrap());
    run.exits(2).complains("can't write to standard output");
}

#[test]
fn a_wrong_trail_with_the_right_score_is_verified_and_named() {
    let folder = Folder::new();
    let mut replay = bot(GAMES[0], &["--trail"]).json();
    folder.write("right.json", replay.to_string());
    let trail = replay["claim"]["trail"].as_array_mut().unwrap();
    trail[30..].iter_mut().for_each(|point| point["score"] = 1.into());
    let at = trail[30]["at"].clone();
    folder.write("wrong.json", replay.to_string());

    let named = format!("the trail first differs at {at} ms");
    folder.run(&["verify", "wrong.json"]).exits(0).prints("verified").prints(&named);
    folder.run(&["trace", "wrong.json"]).exits(0).prints(&format!("{at}  >>>>>>  the trail first differs"));
    folder.run(&["trace", "wrong.json", "--html", "page.html"]).exits(0);
    assert!(folder.read("page.html").contains(&named));
    for command in ["verify", "trace"] {
        let printed =
            |file| folder.run(&[command, "--json", file]).exits(0).json()["trail_difference"].take();
        assert_eq!(printed("wrong.json")["claimed"]["at"], at);
        assert!(printed("right.json").is_null());
    }
    folder.run(&["verify", "--strict-trail", "wrong.json"]).exits(1);
    folder.run(&["verify", "--strict-trail", "right.json"]).exits(0);
}
