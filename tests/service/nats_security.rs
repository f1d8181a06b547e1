//! NATS behind a password, a credentials file, and TLS.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use nkeys::KeyPair;
use serde_json::{Value, json};

use crate::harness::{Mode, Nats, Server, Site};

fn pays(mut site: Site, server: Server) -> String {
    site.servers.push(server.with(&["--log-level", "debug"]).start());
    let mut player = site.veteran("ada");
    let submission = player.play_rhythm();
    assert_eq!(player.settle(&submission)["payment"], "paid");
    site.servers[0].log()
}

#[test]
fn nats_takes_a_user_and_a_password_that_is_never_logged() {
    let (site, nats) = (
        Site::new(Mode::Alone),
        Nats::with_config(r#"authorization { user: umpire, password: "p@ss/hunter2" }"#),
    );
    let with =
        |login: &str| site.server("data").with(&["--nats", &format!("nats://{login}{}", nats.address())]);
    for login in ["", "umpire:hunter2@"] {
        let mut server = with(login);
        server.refuses_to_start("authorization");
        assert!(!server.log().contains("hunter2"));
    }
    let server = with("umpire:p%40ss%2Fhunter2@");
    assert!(!pays(site, server).contains("hunter2"));
}

/// What `issuer` says of `subject`, as NATS's own kind of JWT.
fn vouch(issuer: &KeyPair, subject: &KeyPair, mut nats: Value) -> String {
    nats["version"] = 2.into();
    let claims = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "nats": nats});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), claims];
    let signed = parts.map(|part| BASE64.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[test]
fn nats_takes_a_credentials_file_whose_seed_is_never_logged() {
    let (site, operator, user) = (Site::new(Mode::Alone), KeyPair::new_operator(), KeyPair::new_user());
    let [system, studio, stranger] = [(); 3].map(|()| KeyPair::new_account());
    let limits = json!({"subs": -1, "data": -1, "payload": -1, "conn": -1, "disk_storage": -1, "streams": -1, "consumer": -1});
    let accounts = json!({
        system.public_key(): vouch(&operator, &system, json!({"type": "account"})),
        studio.public_key(): vouch(&operator, &studio, json!({"type": "account", "limits": limits})),
    });
    let nats = Nats::with_config(&format!(
        "operator: {:?}\nsystem_account: {}\nresolver: MEMORY\nresolver_preload: {accounts:#}",
        vouch(&operator, &operator, json!({"type": "operator"})),
        system.public_key(),
    ));
    let seed = user.seed().unwrap();
    for (file, account) in [("studio.creds", &studio), ("stranger.creds", &stranger)] {
        let jwt = vouch(account, &user, json!({"type": "user", "subs": -1, "data": -1, "payload": -1}));
        let block = |name, text| format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n");
        site.folder.write(file, block("NATS USER JWT", &jwt) + &block("USER NKEY SEED", &seed));
    }
    let with = |file: &str| site.server("data").with(&["--nats", &nats.url(), "--nats-creds", file]);
    with("stranger.creds").refuses_to_start("authorization");
    with("missing.creds").refuses_to_start("missing.creds");
    let server = with("studio.creds");
    assert!(!pays(site, server).contains(&seed));
}

#[test]
fn nats_takes_tls_with_a_certificate_on_each_side() {
    let site = Site::new(Mode::Alone);
    for name in ["nats", "umpire", "stranger"] {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        site.folder.write(&format!("{name}.pem"), made.cert.pem());
        site.folder.write(&format!("{name}.key"), made.signing_key.serialize_pem());
    }
    let [certificate, key, ca] = ["nats.pem", "nats.key", "umpire.pem"].map(|name| site.folder.path(name));
    let config = format!(
        "tls {{ cert_file: {certificate:?}, key_file: {key:?}, ca_file: {ca:?}, verify: true, timeout: 60 }}"
    );
    let (secure, plain) = (Nats::with_config(&config), Nats::start());
    let with = |nats: &Nats, ca: &str, own: &str| {
        let [ca, certificate, key] = [format!("{ca}.pem"), format!("{own}.pem"), format!("{own}.key")];
        site.server("data").with(&[
            "--nats",
            &nats.url(),
            "--nats-ca",
            &ca,
            "--nats-cert",
            &certificate,
            "--nats-key",
            &key,
        ])
    };
    let refused = [
        with(&secure, "stranger", "umpire"),
        with(&secure, "nats", "stranger"),
        with(&plain, "nats", "umpire"),
    ];
    std::thread::scope(|scope| {
        for mut server in refused {
            scope.spawn(move || server.refuses_to_start("can't connect to NATS"));
        }
    });
    let server = with(&secure, "nats", "umpire");
    pays(site, server);
}
