//! What a load balancer, an orchestrator and a container ask of the service.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    time::Duration,
};

use super::connections::{connect, last_words};
use crate::harness::{
    Mode, Site, assert_has,
    cli::{Folder, shipped},
    eventually,
};

const PROBE: &str = "GET /healthz HTTP/1.1\r\nhost: umpire\r\n\r\n";

/// Reads one of `/healthz`'s answers, and leaves the connection open.
fn read_answer(connection: &mut TcpStream) -> String {
    let mut answer = Vec::new();
    while !answer.ends_with(b"}") {
        let mut byte = [0];
        connection.read_exact(&mut byte).unwrap();
        answer.extend(byte);
    }
    String::from_utf8(answer).unwrap()
}

#[test]
fn an_idle_connection_outlasts_the_timeout_that_ends_a_slow_head() {
    assert_eq!(Folder::new().run(&["config", "--json"]).json()["http"]["idle_seconds"], 75);
    let site = Site::new(Mode::Alone).config("[http]\ntimeout_seconds = 1\nidle_seconds = 600").start();
    let mut idle = connect(&site, PROBE);
    read_answer(&mut idle);
    // Each of these ends only once the timeout has passed: one on a new connection, and one on a used one.
    assert_eq!(last_words(connect(&site, "GET /hea")), "");
    let mut used = connect(&site, PROBE);
    read_answer(&mut used);
    used.write_all(b"GET /hea").unwrap();
    assert_eq!(last_words(used), "");

    idle.write_all(PROBE.as_bytes()).unwrap();
    assert_has(&read_answer(&mut idle), "200 OK");
}

#[test]
fn liveness_holds_at_the_limit_of_connections() {
    let site =
        Site::new(Mode::Alone).config("[http]\ntimeout_seconds = 600\n[limits]\nconnections = 2").start();
    let _held = [(); 2].map(|()| connect(&site, ""));
    let client = site.servers[0].client();
    eventually(|| client.once("GET", "/readyz", &[])).unavailable();
    assert_eq!(client.once("GET", "/healthz", &[]).unwrap().ok()["status"], "ok");
    assert_eq!(client.once("HEAD", "/healthz", &[]).unwrap().status, 200);
}

#[test]
fn a_burst_of_connections_waits_in_the_systems_longest_backlog() {
    let most: usize = fs::read_to_string("/proc/sys/net/core/somaxconn").unwrap().trim().parse().unwrap();
    let mut site = Site::new(Mode::Alone).start();
    let address = site.servers[0].address().parse().unwrap();
    // A stopped process accepts nothing, so a connection past the backlog never completes.
    site.servers[0].signal("STOP");
    let connect = |_| TcpStream::connect_timeout(&address, Duration::from_secs(10)).unwrap();
    let mut burst: Vec<_> = (0..most.min(300)).map(connect).collect();
    site.servers[0].signal("CONT");
    let last = burst.last_mut().unwrap();
    last.write_all(PROBE.as_bytes()).unwrap();
    assert_has(&read_answer(last), "200 OK");
}

#[test]
fn sighup_does_not_stop_the_service() {
    let mut site = Site::new(Mode::Alone).start();
    site.servers[0].signal("HUP");
    site.servers[0].waits_to_log("SIGHUP");
    site.player("ada").start_wind();
    site.stop();
}

#[test]
fn the_read_only_containers_have_a_temporary_folder() {
    let read = |file| fs::read_to_string(shipped("../deploy").join(file)).unwrap();
    // A service's `tmpfs` replaces the one that it inherits, so each must name the folder.
    let compose = read("compose.yaml");
    let shared = compose.split("\n\n").find(|block| block.contains("read_only: true")).unwrap();
    assert_has(shared, "tmpfs:");
    compose.lines().filter(|line| line.contains("tmpfs:")).for_each(|line| assert_has(line, "[/tmp"));
    let pods = read("kubernetes/every-role.patch.yaml");
    assert_has(&pods, "{name: tmp, mountPath: /tmp}");
    assert_has(&pods, "{name: tmp, emptyDir: {}}");
}
