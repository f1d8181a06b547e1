//! Any legal player id works everywhere that one goes.

use serde_json::json;
use umpire_api::Role;

use crate::harness::{Mode, Site, player_path};

#[test]
fn any_legal_player_id_works_in_tokens_paths_queries_tickets_commands_and_nats() {
    let site = Site::new(Mode::Split).shards(2).start();
    let (longest, widest) = ("x".repeat(128), "🍕".repeat(32));
    let ids = [
        "a/b",
        "a%2Fb",
        "..",
        ".",
        " ",
        "a b",
        "a+b",
        "a?b#c&d=e",
        "*.>",
        "-rf",
        "\"'\\",
        "<b>",
        "=1+1",
        "me",
        "0",
        "é",
        "e\u{301}",
        "É",
        "\u{202e}שלום",
        "\u{feff}",
        "auth0|5f7c",
        &longest,
        &widest,
    ];
    let support = site.staff(Role::Support);
    for id in ids {
        let mut player = site.veteran(id);
        player.client =
            player.client.bearing(site.run(&["token", "--data", "data", "--player", id]).exits(0).out.trim());
        let submission = player.play_rhythm();
        let receipt = player.settle(&submission);

        let (path, standing) = (player_path(id), player.standing());
        assert_eq!(
            (&standing["player"], &standing["coins"]),
            (&json!(id), &receipt["reward"]["coins"]),
            "{id}"
        );
        assert_eq!(player.client.get(&path).ok(), standing);
        let shown = site.run(&["ledger", "player", "--json", "--data", "data", "--", id]).exits(0).json();
        assert_eq!((&shown["player"], &shown["coins"]), (&standing["player"], &standing["coins"]));
        assert_eq!(site.events(id, "paid").iter().map(|event| &event["player"]).collect::<Vec<_>>(), [id]);
        let shard = id.parse::<umpire_core::PlayerId>().unwrap().slot() % 2;
        let found =
            support.get(&format!("/v1/shards/{shard}/sessions?player={}", path.rsplit('/').next().unwrap()));
        assert_eq!(found.ok()["items"][0]["session"], receipt["session"], "{id}");
    }
    site.audits_clean();
}
