//! Recorded HTTP exchanges.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::{KEYS, RELEASES, compare, copy_of, lines};
use crate::harness::{Client, Mode, Server, Site, assert_has, cli::Folder};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Exchange {
    /// The method, and the path as OpenAPI has it.
    route: String,
    path: String,
    bearer: Option<String>,
    now: Option<i64>,
    body: Option<Value>,
    body_hex: Option<String>,
    status: u16,
    headers: BTreeMap<String, String>,
    answer: Option<Value>,
    #[serde(default)]
    by_shape: Vec<String>,
    /// Lines that a text answer has.
    #[serde(default)]
    lines: Vec<String>,
    /// How a binary answer begins.
    #[serde(default)]
    starts_hex: String,
}

impl Exchange {
    fn replay(self, client: &Client, tokens: &BTreeMap<String, String>) {
        let mut client =
            self.bearer.map_or_else(|| client.clone(), |bearer| client.bearing(&tokens[&bearer]));
        client.now = self.now;
        let binary = self.body_hex.map(|text| hex::decode(text).unwrap());
        let body = binary.or(self.body.map(|body| body.to_string().into())).unwrap_or_default();
        let (route, answer) =
            (&self.route, client.send(self.route.split(' ').next().unwrap(), &self.path, &body));

        assert_eq!(answer.status, self.status, "{route}: {}", answer.text());
        for (name, value) in &self.headers {
            assert_eq!(answer.header(name), Some(value.as_str()), "{route}");
        }
        if let Some(recorded) = &self.answer {
            assert_eq!(compare(recorded, &answer.json(), &self.by_shape, ""), Ok(()), "{route}");
        }
        self.lines.iter().for_each(|line| assert_has(&answer.text(), line));
        assert!(hex::encode(&answer.bytes).starts_with(&self.starts_hex), "{route}");
    }
}

/// A restore ends support's and admins' tokens, so these are new ones for the same names.
fn renewed(tokens: &BTreeMap<String, String>, folder: &Folder) -> BTreeMap<String, String> {
    let renew = |token: &String| {
        let claims = jsonwebtoken::dangerous::insecure_decode::<Value>(token).ok()?.claims;
        let role = claims["role"].as_str().filter(|role| matches!(*role, "support" | "admin"))?;
        // This one was revoked, or ended by an earlier restore, and must still be refused.
        let name = claims["sub"].as_str().filter(|&name| name != "former")?;
        let made = folder.run(&["token", "--keys", KEYS, "--staff", name, "--role", role]);
        Some(made.exits(0).out.trim().to_owned())
    };
    tokens.iter().map(|(name, token)| (name.clone(), renew(token).unwrap_or(token.clone()))).collect()
}

#[test]
fn recorded_requests_get_their_recorded_answers_from_the_ledger_and_from_its_backup() {
    for release in RELEASES {
        let folder = copy_of(release);
        // The changelog's step for those whose support staff download the ledger.
        let rights = "'read', 'reports', 'download', 'feed', 'audit', 'refund', 'accept', 'review', 'note'";
        // A recorded answer lists the backend's rights, and its default now has one more.
        let backend =
            "[roles.backend]\nmay = ['read', 'reports', 'download', 'feed', 'audit', 'grant', 'spend']";
        let config = std::fs::read_to_string(folder.path("umpire.toml"))
            .unwrap_or_default()
            .replace("[roles.backend]", backend);
        folder.write("umpire.toml", format!("{config}\n[roles.support]\nmay = [{rights}]"));
        let tokens = serde_json::from_str(&folder.read("tokens-for-tests-only.json")).unwrap();
        folder.run(&["ledger", "restore", "backup.umpb", "--data", "restored"]).exits(0);
        for data in ["ledger", "restored"] {
            let arguments = ["--data", data, "--keys", KEYS, "--sandbox", "--config", "umpire.toml"];
            let tokens = if data == "restored" { renewed(&tokens, &folder) } else { tokens.clone() };
            let server = Server::new(folder.path(""), &arguments).start();
            let client = server.client();
            lines(&folder, "exchanges.jsonl")
                .into_iter()
                .for_each(|line: Exchange| line.replay(&client, &tokens));
        }
    }
}

#[test]
fn every_route_has_a_recorded_success() {
    let exchanges =
        RELEASES.iter().flat_map(|release| lines::<Exchange>(&copy_of(release), "exchanges.jsonl"));
    let recorded: BTreeSet<_> = exchanges.filter(|line| line.status == 200).map(|line| line.route).collect();
    assert_eq!(recorded, Site::new(Mode::Alone).start().servers[0].client().routes());
}
