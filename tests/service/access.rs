//! Every route refuses every role and player that it isn't for.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use umpire_api::Role::{self, Admin, Backend, Player, Support};

use crate::harness::{Client, Mode, Site, assert_has};

const OPEN: [&str; 4] = ["GET /healthz", "GET /readyz", "GET /metrics", "GET /openapi.json"];
const TILES: &str = include_str!("../../examples/tiles/tiles.module.js");
const BATCH: &str = "b0000000000000001";
const EVERYONE: &[Role] = &[Player, Support, Backend, Admin];
const STAFF: &[Role] = &[Support, Backend, Admin];

/// Each route, a request for it, and who may make it. `{id}` is ada, or a session of hers.
fn expectations(replay: Value) -> Vec<(&'static str, Value, &'static [Role])> {
    let correction = |name| json!({"correction": name, "reason": "a test"});
    let transfer = |id| json!({"request_id": id, "reason": "a test", "energy": 1});
    let signal = json!({"name": "solver_aim", "explanation": "a test", "figures": {}});
    let corrections = "POST /v1/sessions/{id}/corrections";
    vec![
        ("POST /v1/sessions", json!({"request_id": "a", "game": "bubble"}), &[Player]),
        ("POST /v1/sessions/{id}/moves", json!({"choices": ["push"]}), &[Player]),
        ("POST /v1/replays", replay, &[Player]),
        ("GET /v1/sessions/{id}", Value::Null, EVERYONE),
        ("GET /v1/me", Value::Null, &[Player]),
        ("GET /v1/players/{id}", Value::Null, EVERYONE),
        ("GET /v1/players/{id}?at=0", Value::Null, STAFF),
        ("POST /v1/players/{id}/grants", transfer("grant"), &[Backend, Admin]),
        ("POST /v1/players/{id}/spends", transfer("spend"), &[Backend, Admin]),
        ("GET /v1/players/{id}/events", Value::Null, STAFF),
        ("GET /v1/players/{id}/remarks", Value::Null, STAFF),
        ("GET /v1/players/{id}/similar", Value::Null, STAFF),
        ("POST /v1/players/{id}/freeze", json!({"frozen": true, "reason": "a test"}), &[Admin]),
        ("GET /v1/sessions/{id}/events", Value::Null, STAFF),
        ("POST /v1/sessions/{id}/flags", json!({"signal": signal, "reason": "a test"}), &[Admin]),
        (corrections, correction("refund"), &[Support, Admin]),
        (corrections, correction("accept"), &[Support, Admin]),
        (corrections, correction("approve"), &[Support, Admin]),
        (corrections, correction("reject"), &[Support, Admin]),
        (corrections, correction("reverse"), &[Admin]),
        (corrections, correction("reinstate"), &[Admin]),
        (
            "POST /v1/players/{id}/transactions",
            json!({"request_id": "both", "reason": "a test", "give": {"coins": 1}}),
            &[Backend, Admin],
        ),
        ("GET /v1/boards", Value::Null, EVERYONE),
        ("GET /v1/boards/{name}", Value::Null, EVERYONE),
        ("GET /v1/boards/{name}/replays/{session}", Value::Null, EVERYONE),
        ("POST /v1/boards/{name}/close", json!({}), &[Admin]),
        ("POST /v1/players/{id}/name", json!({"name": "Ada"}), &[Backend, Admin]),
        ("GET /v1/events", Value::Null, &[Backend, Admin]),
        ("GET /v1/config", Value::Null, EVERYONE),
        ("POST /v1/config/changes", json!({"toml": "energy.max = 50", "reason": "a test"}), &[Admin]),
        ("GET /v1/config/history", Value::Null, STAFF),
        ("GET /v1/games", Value::Null, EVERYONE),
        ("POST /v1/modules?reason=test", TILES.into(), &[Admin]),
        ("GET /v1/modules/{hash}", Value::Null, EVERYONE),
        ("GET /v1/ledger", Value::Null, STAFF),
        ("GET /v1/shards/{shard}", Value::Null, STAFF),
        ("GET /v1/shards/{shard}/sessions", Value::Null, STAFF),
        ("GET /v1/shards/{shard}/reviews", Value::Null, STAFF),
        ("GET /v1/shards/{shard}/log", Value::Null, &[Backend, Admin]),
        ("POST /v1/shards/{shard}/jobs", json!({"kind": "audit"}), STAFF),
        ("POST /v1/shards/{shard}/jobs", json!({"kind": "rebuild"}), &[Admin]),
        ("POST /v1/shards/{shard}/jobs", json!({"kind": "compact"}), &[Admin]),
        ("GET /v1/shards/{shard}/outline", Value::Null, STAFF),
        ("GET /v1/shards/{shard}/players", Value::Null, STAFF),
        ("GET /v1/reports/stats", Value::Null, STAFF),
        ("GET /v1/reports/scan", Value::Null, STAFF),
        ("GET /v1/token", Value::Null, STAFF),
        ("GET /v1/staff", Value::Null, STAFF),
        ("POST /v1/token/limits", json!({"batch": BATCH, "size": 1}), STAFF),
        (
            "POST /v1/players/{id}/saves",
            json!({"game": "tiles", "save": {}, "reason": "a test"}),
            &[Support, Admin],
        ),
        ("POST /v1/players/{id}/notes", json!({"text": "a test"}), &[Support, Admin]),
        (
            "POST /v1/grants",
            json!({"batch": BATCH, "request_id": "many", "reason": "a test", "rows": []}),
            &[Backend, Admin],
        ),
        ("POST /v1/batches/{id}/undo", json!({"reason": "a test"}), &[Admin]),
        ("POST /v1/staff/{id}/revoke", json!({"reason": "a test"}), &[Admin]),
        ("POST /v1/players/{id}/reset-clocks", json!({"reason": "a test"}), &[Admin]),
        ("POST /v1/players/{id}/erase", json!({"reason": "a test"}), &[Admin]),
    ]
}

#[test]
fn every_route_refuses_every_role_and_player_that_it_is_not_for() {
    let site = Site::new(Mode::Alone)
        .config("boards.winds = { game = 'wind', rank_by = ['score'], period = 'ever' }")
        .start();
    let (anonymous, start) = (site.servers[0].client(), site.player("ada").start_wind());
    let expectations = expectations(json!({"ticket": start.ticket, "inputs": []}));
    let listed = expectations.iter().map(|(route, ..)| route.split('?').next().unwrap()).chain(OPEN);
    assert_eq!(anonymous.routes(), listed.map(str::to_owned).collect::<BTreeSet<_>>());

    for route in OPEN {
        assert_eq!(anonymous.get(&route[4..]).status, 200);
    }
    for (route, body, roles) in &expectations {
        let (method, template) = route.split_once(' ').unwrap();
        let id =
            if template.starts_with("/v1/players") { "ada".to_owned() } else { start.session.to_string() };
        let path = template
            .replace("batches/{id}", &format!("batches/{BATCH}"))
            .replace("{id}", &id)
            .replace("{session}", &id)
            .replace("{name}", "winds")
            .replace("{shard}", "0");
        let path = path.replace("{hash}", &blake3::hash(TILES.as_bytes()).to_hex());
        let text = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
        let send = |client: &Client| client.send(method, &path, text.as_bytes());

        let heads = site.heads();
        send(&anonymous).refused(401, "unauthorized");
        // Having the player's name gives staff none of her rights.
        for &role in EVERYONE.iter().filter(|role| !roles.contains(role)) {
            assert_eq!(
                send(&site.client("ada", role)).json()["code"],
                "forbidden",
                "{role} on {route} {body}"
            );
        }
        if !matches!(template, "/v1/sessions" | "/v1/me" | "/v1/config" | "/v1/games" | "/v1/modules/{hash}")
            && !route.starts_with("GET /v1/boards")
        {
            for other in ["bob", "Ada", "ada ", "admin"] {
                assert_eq!(
                    send(&site.client(other, Player)).json()["code"],
                    "forbidden",
                    "{other} on {route}"
                );
            }
        }
        assert_eq!(site.heads(), heads, "a refusal on {route} was recorded");

        for &role in *roles {
            let answer = send(&site.client("ada", role));
            let is_stale = answer.status == 409
                && ["corrections", "jobs", "saves"].iter().any(|end| template.ends_with(end));
            let is_on_no_board = answer.status == 404 && template.ends_with("/replays/{session}");
            assert!(
                answer.status == 200 || is_stale || is_on_no_board,
                "{role} on {route}: {}",
                answer.text()
            );
        }
    }
}

#[test]
fn only_a_gateway_answers_players_and_a_worker_answers_nobody() {
    let site = Site::new(Mode::Split).start();
    let to = |server: usize, role| site.servers[server].client().bearing(&site.token("ada", role));
    assert_has(&to(2, Player).get("/v1/me").refused(403, "forbidden"), "not a gateway");
    to(2, Support).get("/v1/players/ada").ok();
    to(1, Admin).get("/v1/players/ada").refused(404, "not_found");
    to(1, Admin).get("/readyz").ok();
}
