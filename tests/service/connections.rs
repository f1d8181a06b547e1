//! Connections that are slow, stalled or too many.

use std::{
    io::{ErrorKind, Read, Write},
    net::TcpStream,
    thread,
    time::Duration,
};

use umpire_api::Role;

use crate::harness::{Mode, PATIENCE, Site, assert_has, at_once, eventually};

pub(super) fn connect(site: &Site, first: &str) -> TcpStream {
    let mut connection = TcpStream::connect(site.servers[0].address()).unwrap();
    connection.set_read_timeout(Some(PATIENCE)).unwrap();
    connection.set_write_timeout(Some(PATIENCE)).unwrap();
    connection.write_all(first.as_bytes()).unwrap();
    connection
}

/// What the server says before it hangs up.
pub(super) fn last_words(mut connection: TcpStream) -> String {
    let mut said = Vec::new();
    if let Err(error) = connection.read_to_end(&mut said) {
        assert_eq!(error.kind(), ErrorKind::ConnectionReset);
    }
    String::from_utf8_lossy(&said).into_owned()
}

/// Keeps sending until the server hangs up.
fn feed(mut connection: TcpStream, bytes: &[u8], pause: Duration) {
    let error = eventually(|| {
        thread::sleep(pause);
        connection.write_all(bytes).err().ok_or_else(|| "the server is still listening".to_owned())
    });
    assert!(matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset), "{error}");
}

fn post(site: &Site, length: u64) -> String {
    let token = site.token("ada", Role::Player);
    format!(
        "POST /v1/sessions HTTP/1.1\r\nhost: umpire\r\nauthorization: Bearer {token}\r\ncontent-length: {length}\r\n\r\n"
    )
}

#[test]
fn slow_and_stalled_connections_time_out() {
    let site = Site::new(Mode::Alone).config("[http]\ntimeout_seconds = 2\nidle_seconds = 2").start();
    let (get, drip) = ("GET /openapi.json HTTP/1.1\r\nhost: umpire\r\n\r\n", Duration::from_millis(100));
    let cases: [&(dyn Fn() + Sync); 7] = [
        &|| assert_eq!(last_words(connect(&site, "")), ""),
        &|| assert!(!last_words(connect(&site, "GET /healthz HTT")).contains("200")),
        &|| assert_has(&last_words(connect(&site, get)), "200 OK"),
        &|| assert_has(&last_words(connect(&site, &(post(&site, 100) + "{"))), r#""code":"timeout""#),
        &|| feed(connect(&site, "GET /healthz HTTP/1.1\r\nslow: "), b"x", drip),
        &|| feed(connect(&site, &post(&site, 100_000)), b" ", drip),
        // This one never reads its answers.
        &|| feed(connect(&site, ""), get.repeat(100).as_bytes(), drip),
    ];
    at_once(cases.len(), |case| cases[case]());
    site.player("ada").start_wind();
}

#[test]
fn a_huge_head_or_claimed_length_is_refused_without_waiting_for_it() {
    let site = Site::new(Mode::Alone).config("[http]\ntimeout_seconds = 600").start();
    assert_has(&last_words(connect(&site, &post(&site, 1 << 40))), r#""code":"too_large""#);
    feed(connect(&site, "GET /healthz HTTP/1.1\r\nhuge: "), &[b'x'; 16 << 10], Duration::ZERO);
}

#[test]
fn a_connection_past_the_limit_gets_503_until_another_closes() {
    let site =
        Site::new(Mode::Alone).config("[http]\ntimeout_seconds = 600\n[limits]\nconnections = 3").start();
    let idle = [(); 3].map(|()| connect(&site, ""));
    let client = site.player("ada").client;
    assert_has(&eventually(|| client.once("GET", "/v1/me", &[])).unavailable(), "too many connections");
    drop(idle);
    client.get("/v1/me").ok();
}

#[test]
fn idle_connections_leave_the_shard_its_open_files() {
    let mut site = Site::new(Mode::Alone).config("[http]\ntimeout_seconds = 600");
    let mut server = site.server("data");
    server.run_under(&["sh", "-c", r#"ulimit -n 100 && exec "$0" "$@""#]);
    site.servers.push(server.start());
    site.servers[0].waits_to_log("the limit on open files");
    let body = r#"{"request_id": "a", "game": "bubble"}"#;
    let mut first =
        connect(&site, &post(&site, body.len() as u64).replace("host:", "connection: close\r\nhost:"));

    let mut idle: Vec<_> = (0..120).map(|_| connect(&site, "")).collect();
    assert!(!last_words(idle.pop().unwrap()).contains("200 OK"));
    first.write_all(body.as_bytes()).unwrap();
    assert_has(&last_words(first), "200 OK");
}

#[test]
fn a_shutdown_finishes_the_request_in_hand() {
    let mut site = Site::new(Mode::Alone).config("[http]\ntimeout_seconds = 600").start();
    let body = r#"{"request_id": "a", "game": "bubble"}"#;
    let head = post(&site, body.len() as u64).replace("host:", "expect: 100-continue\r\nhost:");
    let mut connection = connect(&site, &head);
    connection.read_exact(&mut [0; b"HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    site.servers[0].signal("TERM");
    site.servers[0].waits_to_log("shutting down");
    connection.write_all(body.as_bytes()).unwrap();
    assert_has(&last_words(connection), "200 OK");
}
