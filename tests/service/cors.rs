//! Which pages may call the service.

use crate::harness::{Answer, Client, Mode, Site, assert_has};

const GAME: &str = "https://game.example";
const ALLOWED: &str = "access-control-allow-origin";

fn preflight(site: &Site, origin: &str) -> Answer {
    let client: Client = site.servers[0].client().with_header("origin", origin);
    let asking = client.with_header("access-control-request-method", "POST");
    asking.with_header("access-control-request-headers", "authorization").send("OPTIONS", "/v1/replays", &[])
}

#[test]
fn only_the_configured_origins_are_allowed() {
    let mut site = Site::new(Mode::Alone).start();
    assert_eq!(preflight(&site, GAME).header(ALLOWED), None);

    site = site.config("[http]\ncors_origins = [\"https://Game.example\"]");
    site.restart();
    let answer = preflight(&site, GAME);
    assert_eq!((answer.status, answer.header(ALLOWED)), (200, Some(GAME)));
    assert_eq!(
        answer.header("access-control-allow-headers"),
        Some("authorization,content-type,umpire-now,content-encoding")
    );
    assert_eq!(answer.header("access-control-allow-credentials"), None);
    for other in ["https://game.example.net", "http://game.example", "null"] {
        assert_eq!(preflight(&site, other).header(ALLOWED), None);
    }
    // A page must be able to read a refusal too, and when to try again.
    let refusal = site.servers[0].client().with_header("origin", GAME).get("/v1/me");
    assert_eq!((refusal.status, refusal.header(ALLOWED)), (401, Some(GAME)));
    assert_has(refusal.header("access-control-expose-headers").unwrap(), "retry-after");

    site = site.config("[http]\ncors_origins = [\"*\"]");
    site.restart();
    assert_eq!(preflight(&site, "https://any.example").header(ALLOWED), Some("*"));
}

#[test]
fn an_origin_matches_with_a_wildcard_or_its_usual_port_written_out() {
    let origins =
        r#"["https://*.itch.zone", "https://game.example:443", "http://[::1]:80", "http://localhost:*"]"#;
    let site = Site::new(Mode::Alone).config(&format!("[http]\ncors_origins = {origins}")).start();
    for origin in
        ["https://html.itch.zone", "https://a.b.itch.zone", GAME, "http://[::1]", "http://localhost:5173"]
    {
        assert_eq!(preflight(&site, origin).header(ALLOWED), Some(origin));
    }
    let others =
        ["https://itch.zone", "https://glitch.zone", "https://a.itch.zone.net", "http://a.itch.zone"];
    for origin in others.into_iter().chain(["https://a.itch.zone:8443", "http://localhost.net"]) {
        assert_eq!(preflight(&site, origin).header(ALLOWED), None, "{origin}");
    }
}
