//! Bearer tokens, signed as a studio's own login would sign them.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use umpire_api::Role;

use crate::harness::{Answer, Mode, Site, assert_has, eventually, wait_until};

fn sign(algorithm: Algorithm, kid: Option<&str>, secret: &Value, claims: &Value) -> String {
    let header = Header { kid: kid.map(str::to_owned), ..Header::new(algorithm) };
    jsonwebtoken::encode(
        &header,
        claims,
        &EncodingKey::from_secret(secret.as_str().unwrap().as_bytes()).unwrap(),
    )
    .unwrap()
}

#[test]
fn a_studios_token_is_taken_and_each_kind_of_bad_one_is_refused_by_cause() {
    let site = Site::new(Mode::Alone).start();
    let keys =
        serde_json::from_str::<Value>(&site.folder.read("data/keys.json")).unwrap()["generations"][0].take();
    let (secret, now) = (&keys["token_secret"], umpire_service::now() / 1_000);
    let claims =
        json!({"sub": "ada", "role": "player", "aud": "umpire", "exp": now + 3_600, "iss": "studio"});
    let with = |name: &str, value: Value| {
        let mut claims = claims.clone();
        claims[name] = value;
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        sign(Algorithm::HS256, Some("1"), secret, &claims)
    };
    // The sandbox clock is long before any `exp` here, and must not count.
    let client = site.servers[0].client().at(0);
    let good = with("iat", now.into());
    for token in [&good, &with("aud", json!(["shop", "umpire"])), &with("exp", json!(now as f64 + 3_600.5))] {
        assert_eq!(client.bearing(token).get("/v1/me").ok()["player"], "ada");
    }
    client.with_header("authorization", &format!("bearer {good}")).get("/v1/me").ok();

    let (parts, admin): (Vec<_>, _) = (good.split('.').collect(), with("role", json!("admin")));
    // {"alg":"none","kid":"1"}
    let unsigned = format!("eyJhbGciOiJub25lIiwia2lkIjoiMSJ9.{}.", parts[1]);
    let other = Site::new(Mode::Alone);
    let other = other.run(&["token", "--data", "data", "--player", "ada"]).exits(0).out;
    let bad = [
        ("nonsense".to_owned(), "not a JWT"),
        (unsigned, "HS256"),
        (sign(Algorithm::HS512, Some("1"), secret, &claims), "HS256"),
        (sign(Algorithm::HS256, None, secret, &claims), "`kid`"),
        (sign(Algorithm::HS256, Some("2"), secret, &claims), "`kid`"),
        (sign(Algorithm::HS256, Some("1"), &keys["ticket_secret"], &claims), "signature"),
        (other.trim().to_owned(), "signature"),
        (format!("{}.{}.{}", parts[0], admin.split('.').nth(1).unwrap(), parts[2]), "signature"),
        (format!("{}.{}.", parts[0], parts[1]), "signature"),
        (with("exp", json!(now - 5)), "expired"),
        (with("exp", Value::Null), "`exp`"),
        (with("nbf", json!(now + 3_000)), "not valid yet"),
        (with("aud", json!("shop")), "`aud`"),
        (with("aud", Value::Null), "`aud`"),
        (with("sub", Value::Null), "`sub`"),
        (with("sub", json!("")), "1 to 128 bytes"),
        (with("sub", json!("a\nb")), "control character"),
        (with("role", Value::Null), "`role`"),
        (with("role", json!("root")), "unknown role"),
    ];
    for (token, cause) in bad {
        let answer = client.bearing(&token).get("/v1/me");
        assert_has(&answer.refused(401, "unauthorized"), cause);
        assert_eq!(answer.header("www-authenticate"), Some("Bearer"));
    }
    for client in [client.with_header("authorization", &format!("Basic {good}")), client] {
        assert_has(
            &client.get(&format!("/v1/me?access_token={good}")).refused(401, "unauthorized"),
            "Bearer",
        );
    }
}

/// A player's token with one more claim, and what `/v1/me` answers to it.
fn me_with(site: &Site, name: &str, value: Value) -> Answer {
    let keys: Value = serde_json::from_str(&site.folder.read("data/keys.json")).unwrap();
    let mut claims = json!({"sub": "ada", "role": "player", "aud": "umpire", "exp": seconds_now() + 3_600});
    claims[name] = value;
    let token = sign(Algorithm::HS256, Some("1"), &keys["generations"][0]["token_secret"], &claims);
    site.servers[0].client().bearing(&token).get("/v1/me")
}

fn seconds_now() -> i64 {
    umpire_service::now() / 1_000
}

#[test]
fn a_login_whose_clock_is_a_little_ahead_is_accepted() {
    let site = Site::new(Mode::Alone).start();
    // Go writes an unset time as the year 1.
    for start in [json!(seconds_now() + 55), Value::Null, json!(-62_135_596_800_i64)] {
        me_with(&site, "nbf", start).ok();
    }
    me_with(&site, "nbf", json!(seconds_now() + 600)).refused(401, "unauthorized");
}

#[test]
fn a_time_in_milliseconds_or_as_text_is_refused_by_cause() {
    let site = Site::new(Mode::Alone).start();
    for name in ["exp", "nbf"] {
        let refused = |value| me_with(&site, name, value).refused(401, "unauthorized");
        assert_has(&refused(json!(1_000 * seconds_now() + 60_000)), "milliseconds");
        assert_has(&refused(json!((seconds_now() + 9_000).to_string())), &format!("`{name}`"));
    }
    // Logins use the last second of 9999 and the largest integers to mean "never".
    for never in [253_402_300_799, (1 << 53) - 1, i64::MAX] {
        me_with(&site, "exp", json!(never)).ok();
    }
    let lasting = site.run(&["token", "--data", "data", "--player", "ada", "--hours", "4294967295"]).exits(0);
    site.servers[0].client().bearing(lasting.out.trim()).get("/v1/me").ok();
}

#[test]
fn a_token_of_another_algorithm_is_told_so() {
    let site = Site::new(Mode::Alone).start();
    for algorithm in ["RS256", "ES256", "EdDSA"] {
        let header = json!({"alg": algorithm, "kid": "a-login's-key", "ver": 2});
        let token = format!("{}.e30.c2ln", BASE64_URL_SAFE_NO_PAD.encode(header.to_string()));
        let detail = site.servers[0].client().bearing(&token).get("/v1/me").refused(401, "unauthorized");
        assert_has(&detail, &format!("signed with {algorithm}, and only HS256"));
    }
}

#[test]
fn the_token_command_works_before_the_first_start_and_while_serving() {
    let site = Site::new(Mode::Alone);
    let token = |site: &Site, who: &[&str]| site.run(&[&["token", "--data", "data"], who].concat());
    let early = token(&site, &["--player", "ada"]).exits(0).out;
    let site = site.start();
    let client = site.servers[0].client();
    client.bearing(early.trim()).get("/v1/me").ok();
    for role in [Role::Support, Role::Backend, Role::Admin] {
        let staff = token(&site, &["--staff", "sam", "--role", role.name()]).exits(0).out;
        assert_has(&client.bearing(staff.trim()).get("/v1/me").refused(403, "forbidden"), role.name());
    }
    token(&site, &["--staff", "sam", "--role", "player"]).exits(2).complains("--player");
}

#[test]
fn a_token_that_is_in_use_still_expires() {
    let site = Site::new(Mode::Alone).start();
    let mut seconds = 1;
    // A slow machine may need a longer life to use it once.
    let client = eventually(|| {
        seconds *= 2;
        let token = site.keys().token(&"ada".parse().unwrap(), Role::Player, Duration::from_secs(seconds));
        let client = site.servers[0].client().bearing(&token);
        if client.get("/v1/me").status == 200 { Ok(client) } else { Err("it was never good".to_owned()) }
    });
    wait_until("the token still works", || client.get("/v1/me").status == 401);
    assert_has(&client.get("/v1/me").refused(401, "unauthorized"), "has expired");
}
