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
    assert_eq!(answer.header("access-control-allow-headers"), Some("authorization,content-type,umpire-now"));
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
