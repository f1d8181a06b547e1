//! What `kill -9` alone can't show: syncing, a full disk, and a crash at one chosen system call.

use std::{fs, os::unix::process::ExitStatusExt, path::PathBuf, process::Command};

use serde_json::json;
use umpire_api::Role;

use crate::harness::{Mode, Site, cli::Run, eventually, player_path};

/// Whether a trace has the log's file written and then synced, after the request is read and before its reply.
fn syncs_before_replying(trace: &str) -> bool {
    let lines: Vec<_> = trace.lines().skip_while(|line| !line.contains("POST /v1/replays")).collect();
    let Some(reply) = lines.iter().position(|line| line.contains("HTTP/1.1 200")) else { return false };
    let on_log = |line: &str, call: &str| line.contains(call) && line.contains("/log/db>");
    let Some(write) = lines[..reply].iter().position(|line| on_log(line, "pwrite64(")) else { return false };
    let between = &lines[write..reply];
    let Some(sync) = between.iter().position(|line| on_log(line, "sync(")) else { return false };
    // Another thread's call may split this one over two lines.
    let thread = between[sync].split(' ').next();
    let end =
        between[sync..].iter().find(|line| line.split(' ').next() == thread && !line.contains("unfinished"));
    end.is_some_and(|line| line.ends_with("= 0"))
}

#[test]
fn the_log_is_synced_between_a_commit_and_its_reply() {
    for mode in [Mode::Alone, Mode::Nats] {
        let mut site = Site::new(mode);
        let mut server = site.server("data");
        let calls = "trace=recvfrom,pwrite64,fsync,fdatasync,writev,sendto";
        server.run_under(&["strace", "-D", "-f", "-y", "--seccomp-bpf", "-o", "trace", "-e", calls]);
        site.servers.push(server.start());
        let mut player = site.veteran("ada");
        let submission = player.play_rhythm();
        assert_eq!(player.settle(&submission)["payment"], "paid");

        let trace = eventually(|| match site.folder.read("trace") {
            trace if syncs_before_replying(&trace) => Ok(trace),
            trace => Err(trace),
        });
        let unsynced: Vec<_> = trace.lines().filter(|line| !line.contains("sync")).collect();
        assert!(!syncs_before_replying(&unsynced.join("\n")));
    }
}

#[test]
fn a_crash_while_sled_is_opening_loses_nothing() {
    let mut site = Site::new(Mode::Alone).start();
    let mut player = site.veteran("ada");
    let half_made = |site: &Site, store: &str| {
        let files = fs::read_dir(site.folder.path(&format!("data/shard-0/{store}")));
        files
            .into_iter()
            .flatten()
            .flatten()
            .any(|file| file.path().extension().is_some_and(|end| end == "generating"))
    };
    // Opening renames a new snapshot into place for a trial copy of the log, which it then renames to drop it. Then come
    // the snapshots of the log itself, and of the projections.
    for (store, nth_rename) in [("trial/log", 1), ("log", 3), ("views", 4)] {
        let submission = player.play_rhythm();
        let told = (player.settle(&submission), player.standing());
        site.stop();

        let kill = format!("inject=/^rename:signal=KILL:when={nth_rename}");
        site.servers[0].run_under(&[
            "strace",
            "-D",
            "-f",
            "-o",
            "trace",
            "-e",
            "trace=/^rename",
            "-e",
            &kill,
        ]);
        site.servers[0].spawn();
        assert_eq!(site.servers[0].ready().unwrap_err().signal(), Some(9));
        assert!(half_made(&site, store));
        site.folder.write(&format!("data/shard-0/{store}/snap.7FFFFFFFFFFFFFFF.generating"), "cut sh");

        site.servers[0].run_under(&[]);
        site.restart();
        assert!(!half_made(&site, store));
        assert_eq!((player.settle(&submission), player.standing()), told);
    }
    site.audits_clean();
}

/// Room that can be taken from a running server, and given back.
#[derive(Clone, Copy)]
enum Disk {
    /// A small tmpfs that only the server's mount namespace has.
    Tmpfs,
    /// A limit on the size of files, which needs no privilege.
    FileLimit,
}

impl Disk {
    fn wrapper(self) -> &'static [&'static str] {
        match self {
            Self::Tmpfs => {
                &["unshare", "-rm", "sh", "-c", r#"mount -t tmpfs -o size=8m tmpfs disk && exec "$0" "$@""#]
            }
            Self::FileLimit => &["sh", "-c", r#"trap '' XFSZ && exec "$0" "$@""#],
        }
    }

    /// The folder `disk`, as the server sees it.
    fn path(server: u32) -> PathBuf {
        format!("/proc/{server}/cwd/disk").into()
    }

    fn set_full(self, server: u32, full: bool) {
        let ballast = Self::path(server).join("ballast");
        match self {
            Self::Tmpfs if full => drop(fs::write(ballast, vec![1; 8 << 20]).unwrap_err()),
            Self::Tmpfs => fs::remove_file(ballast).unwrap(),
            Self::FileLimit => {
                let limit = if full { "--fsize=65536:" } else { "--fsize=unlimited:" };
                Run::from(
                    Command::new("prlimit").args([limit, &format!("--pid={server}")]).output().unwrap(),
                )
                .exits(0);
            }
        }
    }
}

fn fills_and_recovers(disk: Disk, mode: Mode) {
    let mut site = Site::new(mode);
    fs::create_dir(site.folder.path("disk")).unwrap();
    let mut server = site.server("disk/data");
    server.run_under(disk.wrapper());
    site.servers.push(server.start());
    let (id, backend) = (site.servers[0].id(), site.staff(Role::Backend));
    let mut player = site.veteran("ada");
    let (paid, unsent) = (player.play_rhythm(), player.play_rhythm());
    let receipt = player.settle(&paid);

    disk.set_full(id, true);
    let path = format!("{}/grants", player_path("ada"));
    let grant =
        |number: i64| json!({"request_id": number.to_string(), "reason": "x".repeat(1_000), "cash_cents": 1});
    let send = |number| backend.once("POST", &path, grant(number).to_string().as_bytes()).unwrap();
    let refused = (1..10_000).find(|&number| send(number).status != 200).expect("the disk never filled");
    // In the moment that it stops, a gateway knows only that nobody answers.
    crate::harness::wait_until("the cause is not given", || {
        backend.readiness(503).unavailable().contains("shard 0 has stopped")
    });
    backend.get("/healthz").ok();

    disk.set_full(id, false);
    backend.readiness(200);
    assert_eq!(backend.post(&path, &grant(refused)).ok()["cash_cents"], refused);
    assert_eq!(player.settle(&unsent)["payment"], "paid");
    let standing = player.standing();

    // The tmpfs goes with the process, so the files are copied as a crash would leave them.
    site.servers[0].signal("STOP");
    let data = Disk::path(id).join("data");
    Run::from(site.folder.command("cp", &["-R", data.to_str().unwrap(), "copy"]).output().unwrap()).exits(0);
    site.servers[0].arguments = site.server("copy").arguments;
    site.servers[0].run_under(&[]);
    site.restart();
    assert_eq!((player.settle(&paid), player.standing()), (receipt, standing));
    site.audits_clean();
}

#[test]
fn a_full_disk_stops_the_shard_until_there_is_room() {
    let may_mount = Command::new("unshare").args(["-rm", "mount", "-t", "tmpfs", "tmpfs", "/mnt"]).output();
    let disk = if may_mount.is_ok_and(|run| run.status.success()) { Disk::Tmpfs } else { Disk::FileLimit };
    fills_and_recovers(disk, Mode::Alone);
    fills_and_recovers(disk, Mode::Nats);
}

#[test]
fn a_write_error_stops_the_shard_until_writing_works() {
    fills_and_recovers(Disk::FileLimit, Mode::Alone);
}
