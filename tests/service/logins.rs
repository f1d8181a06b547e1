//! Which player a login's token is for. The npm package's tests have a real OpenID provider.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};

use crate::harness::{Answer, Mode, Site, assert_has};

const SECRET: &str = "a secret of thirty-two bytes, or more";

fn issuer(names: &str, more: &str) -> String {
    format!("[[auth.issuers]]\nissuer = {names}\nsecret_file = \"login.key\"\n{more}\n")
}

fn site_with(mode: Mode, config: &str) -> Site {
    let site = Site::new(mode).config(config);
    site.folder.write("login.key", SECRET);
    site
}

fn me(site: &Site, mut claims: Value) -> Answer {
    claims["exp"] = json!(umpire_service::now() / 1_000 + 600);
    let key = EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
    let token = jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap();
    site.servers[0].client().bearing(&token).get("/v1/me")
}

#[test]
fn a_start_that_would_change_or_reuse_an_issuers_prefix_is_refused() {
    let [first, second] = ["'first'", "'second'"].map(|name| issuer(name, ""));
    for mode in [Mode::Alone, Mode::Split] {
        let mut site = site_with(mode, &format!("{first}{second}")).start();
        site.servers[0].stop();
        for (config, cause) in [
            (second.clone(), r#"give it player_prefix = "second|""#),
            (issuer("'third'", ""), r#"belongs to the players of "first""#),
            (
                first.clone() + &issuer("'third'", "player_prefix = 'second|'"),
                r#"belongs to the players of "second""#,
            ),
        ] {
            site = site.config(&config);
            site.servers[0].refuses_to_start(cause);
        }

        site = site.config(&issuer("['first', 'renamed']", ""));
        site.servers[0].restart();
        assert_eq!(me(&site, json!({"iss": "renamed", "sub": "ada"})).ok()["player"], "ada");
        let theft = me(&site, json!({"iss": "first", "sub": "second|ben"}));
        assert_has(&theft.refused(401, "unauthorized"), "another login");
    }
}

#[test]
fn one_person_has_one_wallet_whichever_spelling_or_audience_their_token_has() {
    let google = issuer("['https://google.example', 'google.example']", "audience = ['web', 'android']");
    let apple =
        ["ios", "service"].map(|audience| issuer("'apple'", &format!("audience = '{audience}'"))).concat();
    let site = site_with(Mode::Alone, &(google + &apple)).start();
    let player = |iss, aud| me(&site, json!({"iss": iss, "aud": aud, "sub": "ada"})).ok()["player"].take();
    assert_eq!([player("https://google.example", "web"), player("google.example", "android")], ["ada"; 2]);
    assert_eq!([player("apple", "ios"), player("apple", "service")], ["apple|ada"; 2]);
    me(&site, json!({"iss": "apple", "aud": "web", "sub": "ada"})).refused(401, "unauthorized");
}

#[test]
fn a_secret_of_under_32_bytes_is_refused() {
    let site = site_with(Mode::Alone, &issuer("'nakama'", ""));
    for secret in ["defaultencryptionkey", "x", &SECRET[..31]] {
        site.folder.write("login.key", secret);
        site.server("data").refuses_to_start("at least 32");
    }
    assert!(!site.folder.path("data").exists());
}

#[test]
fn a_secret_that_windows_saved_is_read_like_any_other_text() {
    let mut site = site_with(Mode::Alone, &issuer("'nakama'", "")).start();
    let text = format!("\u{feff}{SECRET}\r\n");
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        site.folder.write("login.key", bytes);
        site.restart();
        assert_eq!(me(&site, json!({"sub": "ada"})).ok()["player"], "ada");
    }
}

#[test]
fn a_key_set_is_fetched_with_a_user_agent_and_the_log_says_why_it_is_of_no_use() {
    for (set, cause) in
        [(r#"{"keys": []}"#, "no signing key"), (r#"{"keys": [{"kty": "RSA", "kid": "k1"}]}"#, "k1")]
    {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/jwks", listener.local_addr().unwrap());
        let login = thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{set}", set.len()).unwrap();
            head.join("\n")
        });
        let config = format!("[[auth.issuers]]\nissuer = 'login'\naudience = 'game'\njwks_url = '{url}'");
        let site = Site::new(Mode::Alone).config(&config).start();
        assert_has(&login.join().unwrap(), "user-agent: umpire/");
        site.servers[0].waits_to_log(cause);
    }
}
