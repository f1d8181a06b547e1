//! `umpire demo`: honest plays and cheats against a real service, over HTTP.

mod board;
mod gamer;
mod lived_in;
mod own_game;
mod story;

use std::net::SocketAddr;

use serde::Serialize;
use umpire_core::Code;
use umpire_economy::{PlayerAnswer, Receipt};
use umpire_explain::wording;
use umpire_service::{Duty, KEYS_FILE, KeyFile, Mode, NatsOptions, Options, Own};

use crate::{embedded::Embedded, exit::Exit, terminal};

/// One thing that a client tried, and what the service said.
#[derive(Serialize)]
struct Step {
    honest: bool,
    what: String,
    #[serde(flatten)]
    answer: Answer,
    /// False if the service didn't do as the rules say, which fails the demo.
    as_expected: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Receipt(Box<Receipt>),
    /// The receipt of an earlier step again, with the wallet unchanged.
    SameReceipt(Box<Receipt>),
    Refusal {
        code: Code,
        detail: String,
    },
}

#[derive(Serialize)]
struct Show {
    steps: Vec<Step>,
    board: Vec<board::Scene>,
    players: Vec<PlayerAnswer>,
}

pub(crate) fn run(nats: Option<&str>, console: Option<SocketAddr>, json: bool) -> anyhow::Result<Exit> {
    let folder = tempfile::Builder::new().prefix("umpire-demo-").tempdir()?;
    let over_nats =
        |urls| Mode::Nats { options: NatsOptions::new(urls), duties: Duty::ALL.to_vec(), own: Own::All };
    let mut options = Options::new(folder.path(), nats.map_or(Mode::Alone, over_nats));
    options.sandbox = true;
    // With keys of its own, it is a second ledger in an account that already holds one.
    KeyFile::load_or_create(&folder.path().join(KEYS_FILE), None)?;
    options.settings.economy = own_game::economy()?;
    if let Some(address) = console {
        options.settings.economy.review =
            serde_json::from_value(serde_json::json!({"hold": ["steady_timing"]}))?;
        let mut service = Embedded::start(options)?;
        let served = lived_in::serve(&mut service, address, json);
        return service.discard().and(served).map(|()| Exit::Fine);
    }
    let service = Embedded::start(options)?;
    let show = story::tell(&service);
    let discarded = service.discard();
    let show = show?;
    if json { terminal::print_json(&show) } else { terminal::print(in_words(&show, nats.is_some())) }?;
    discarded?;
    Ok(if show.steps.iter().all(|step| step.as_expected) { Exit::Fine } else { Exit::Failed })
}

fn in_words(show: &Show, over_nats: bool) -> String {
    let path = if over_nats { "through NATS JetStream" } else { "in one process" };
    let mut lines =
        vec![format!("A throwaway sandbox service, {path}. Its clock skips the time that each game takes.")];
    for (heading, honest) in [("Honest play", true), ("Cheats", false)] {
        lines.push(format!("\n{heading}"));
        for step in show.steps.iter().filter(|step| step.honest == honest) {
            lines.push(format!("  {}", step.what));
            lines.extend(answer(&step.answer).iter().map(|line| format!("      {line}")));
            lines.extend((!step.as_expected).then(|| "      UNEXPECTED: the rules say otherwise".to_owned()));
        }
    }
    lines.push("\nThe weekly board of Tiles".to_owned());
    lines.extend(show.board.iter().flat_map(board::Scene::lines));
    for player in &show.players {
        lines.push(format!("\nThe ledger: {}", player.player));
        lines.extend(
            wording::standing(player).into_iter().map(wording::labelled).map(|line| format!("  {line}")),
        );
    }
    lines.join("\n")
}

fn answer(answer: &Answer) -> Vec<String> {
    match answer {
        Answer::Refusal { code, detail } => vec![format!("refused, {code}: {detail}")],
        Answer::SameReceipt(_) => vec!["the first receipt again, and nothing more is paid".to_owned()],
        Answer::Receipt(receipt) => wording::receipt(receipt),
    }
}
