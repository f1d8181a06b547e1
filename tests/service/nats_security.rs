//! NATS behind a password, and behind TLS.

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
