//! Requests at and past the limits, with the server in 256 MiB of address space.

use serde_json::json;
use umpire_api::Role;
use umpire_core::{MAX_FIRST_RELEASE_INPUTS, MAX_REPLAY_BYTES};

use crate::harness::{MEMORY_CAP, Mode, Site, assert_has, at_once};

fn capped(mode: Mode, config: &str) -> Site {
    // An unoptimised binary's own code takes a third of the usual cap, and the allocator reserves 32 MiB at a time.
    // So this has one such step more, which is still less than the uploads alone.
    let cap = MEMORY_CAP.replace("262144", "294912");
    let mut site = Site::new(mode).config(config);
    let mut server = site.server("data");
    // Each thread's stack counts, and by default there is one for each of this machine's cores.
    server.run_under(&["sh", "-c", &format!(r#"{cap} && TOKIO_WORKER_THREADS=4 exec "$0" "$@""#)]);
    site.servers.push(server.start());
    site
}

fn swaps(ticket: &str, count: usize) -> String {
    json!({"ticket": ticket, "inputs": vec![json!({"at": 0, "do": "swap"}); count]}).to_string()
}

#[test]
fn size_nesting_and_inputs_are_refused_past_their_limits_and_taken_at_them() {
    for mode in [Mode::Alone, Mode::Nats] {
        let site = capped(mode, "");
        let player = site.player("ada");
        let ticket = player.start(json!({"game": "bubble"})).ticket;
        let send = |body: &[u8]| player.client.send("POST", "/v1/replays", body);
        let most = swaps(&ticket, MAX_FIRST_RELEASE_INPUTS);
        let padded = |size: usize| (most.clone() + &" ".repeat(size - most.len())).into_bytes();
        let heads = site.heads();

        let past = [
            (padded(MAX_REPLAY_BYTES + 1), "1 MiB"),
            (swaps(&ticket, MAX_FIRST_RELEASE_INPUTS + 1).into(), "10000 inputs"),
            (format!(r#"{{"extra": {}"#, "[".repeat(500_000)).into(), "nested"),
        ];
        for (body, cause) in past {
            assert_has(&send(&body).refused(413, "too_large"), cause);
        }
        // A compact replay whose ticket claims to be 2 GiB long.
        send(b"UMPS\x01\xfc\xff\xff\xff\x7f").refused(400, "malformed");
        assert_eq!(site.heads(), heads);

        let body = padded(MAX_REPLAY_BYTES);
        assert!(at_once(8, |_| send(&body).ok()).iter().all(|receipt| receipt["status"] == "verified"));
        site.audits_clean();
    }
}

#[test]
fn more_bodies_at_once_than_memory_holds_get_503() {
    use std::{io::Write, net::TcpStream};

    let site = capped(Mode::Alone, "[http]\ntimeout_seconds = 600");
    let upload = |number| {
        let token = site.token(&format!("player-{number}"), Role::Player);
        let head = format!(
            "POST /v1/replays HTTP/1.1\r\nhost: umpire\r\nauthorization: Bearer {token}\r\n\
         content-length: {MAX_REPLAY_BYTES}\r\n\r\n"
        );
        let all_but_a_byte = [head.as_bytes(), &vec![b' '; MAX_REPLAY_BYTES - 1]].concat();
        let mut connection = TcpStream::connect(site.servers[0].address()).unwrap();
        // A refused upload may be cut off.
        let _ = connection.write_all(&all_but_a_byte);
        connection
    };
    let uploads: Vec<_> = (0..300).map(upload).collect();
    let player = site.player("bob");
    let refusals = r#"umpire_refusals_total{code="unavailable"}"#;
    crate::harness::wait_until("too few were refused", || player.client.metric(refusals) >= Some(250.0));
    player.start_wind();
    drop(uploads);
}

#[test]
fn a_player_past_the_rate_gets_429_and_nobody_else_does() {
    let site = capped(Mode::Alone, "[limits]\nrequests_per_second = 1\nburst = 5");
    let mut player = site.player("ada");
    let mut me = || {
        // The sandbox clock earns no requests.
        player.wait(3_600_000);
        player.client.once("GET", "/v1/me", &[]).unwrap()
    };
    let (taken, refusal) =
        (0..1_000).map(|count| (count, me())).find(|(_, answer)| answer.status != 200).unwrap();
    assert!(taken >= 5);
    refusal.refused(429, "rate_limited");
    assert_eq!(refusal.header("retry-after"), Some("1"));

    site.player("bob").client.once("GET", "/v1/me", &[]).unwrap().ok();
    let backend = site.client("ada", Role::Backend);
    (0..20).for_each(|_| drop(backend.once("GET", "/v1/players/ada", &[]).unwrap().ok()));
    player.standing();
}
