//! Buckets and servers that are not as plain as the usual one.

use std::{
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    thread,
};

use serde_json::json;

use super::{
    erasure::{ADA, erase},
    files::position,
};
use crate::harness::{Mode, S3, Site, assert_has};

fn serve(site: Site, prefix: &str, environment: Vec<String>) -> Site {
    let mut site = site.config(&format!("[archive]\nurl = \"s3://umpire/{prefix}\""));
    site.servers = vec![site.server("data")];
    site.servers[0].wrapper = environment;
    site.restart();
    site
}

/// Relays a bounded number of connections to a port, and answers a bulk delete as a server without them does.
fn without_bulk_deletes(port: u16) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own_port = listener.local_addr().unwrap().port();
    let relay = move |mut client: TcpStream| -> io::Result<()> {
        let mut server = TcpStream::connect(("127.0.0.1", port))?;
        let (mut from, mut to) = (server.try_clone()?, client.try_clone()?);
        thread::spawn(move || io::copy(&mut from, &mut to));
        let mut buffer = [0; 4_096];
        while let length @ 1.. = client.read(&mut buffer)? {
            if position(&buffer[..length], "?delete").is_some() {
                return client.write_all(
                    b"HTTP/1.1 501 Not Implemented\r\nconnection: close\r\ncontent-length: 0\r\n\r\n",
                );
            }
            server.write_all(&buffer[..length])?;
        }
        Ok(())
    };
    thread::spawn(move || {
        listener.incoming().flatten().take(100).for_each(|client| drop(thread::spawn(move || relay(client))))
    });
    own_port
}

#[test]
fn a_server_without_bulk_deletes_and_a_prefix_with_accents_both_work() {
    let s3 = S3::start();
    let mut environment = S3::environment_for(without_bulk_deletes(s3.port()));
    environment.push("AWS_SESSION_TOKEN=".to_owned());
    let site = serve(Site::new(Mode::Alone), "jeu-été", environment);
    for order in ["a", "b"] {
        site.transfer("grants", ADA, order, json!({"coins": 1})).ok();
        site.as_sam(&["compact"]).exits(0);
    }
    let listing = s3.ask("GET", "list-type=2", "");
    assert_has(&listing, "<Key>jeu-été/");
    assert_eq!(listing.matches("/index-").count(), 1);
}

#[test]
fn an_archive_under_a_prefix_that_was_encoded_twice_still_opens() {
    let s3 = S3::start();
    // The URL's own decoding leaves the keys as version 1.1 made them for the second URL.
    let mut site = serve(Site::new(Mode::Alone), "jeu-%2525C3%2525A9", s3.environment());
    site.transfer("grants", ADA, "a", json!({"coins": 1})).ok();
    site.as_sam(&["compact"]).exits(0);
    assert_has(&s3.ask("GET", "list-type=2", ""), "<Key>jeu-%25C3%25A9/");
    site.stop();
    let site = serve(site, "jeu-é", s3.environment());
    site.transfer("grants", ADA, "b", json!({"coins": 1})).ok();
    site.as_sam(&["compact"]).exits(0);
    site.audits_clean();
}

#[test]
fn on_a_versioned_bucket_compact_says_that_an_erased_player_remains() {
    let s3 = S3::start();
    s3.ask(
        "PUT",
        "versioning=",
        "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>",
    );
    let site = serve(Site::new(Mode::Alone), "game", s3.environment());
    site.transfer("grants", ADA, "a", json!({"coins": 1})).ok();
    site.as_sam(&["compact"]).exits(0);
    erase(&site);
    for _ in 0..2 {
        site.as_sam(&["compact"]).exits(1).prints("old versions of the bucket's objects");
    }
}
