//! `umpire game play`: what a game client does, with a bot at the controls.

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use umpire_api::{Client, Role, StartRequest, new_request_id};
use umpire_core::{
    Claim, EARLY_GRACE_MS, Played, PlayerId, Ruleset, SessionContext, Status, Submission, names::same_name,
};
use umpire_explain::wording;
use umpire_games::bots::Skill;
use umpire_service::{KeyFile, Running};

use crate::{
    exit::{Exit, Refused},
    module_files,
    terminal::{self, safe},
};

const TOKEN_LIFE: Duration = Duration::from_secs(86_400);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A published game. Its newest version is played
    game: String,
    /// The folder of a ledger that is being served
    #[arg(
        long,
        value_name = "DIR",
        required_unless_present = "url",
        conflicts_with = "url",
        requires = "player"
    )]
    data: Option<PathBuf>,
    /// For --data: whom to play as. The start is charged and the reward is paid, as for any play
    #[arg(long, value_name = "ID", allow_hyphen_values = true, conflicts_with = "url")]
    player: Option<PlayerId>,
    /// A running service
    #[arg(long, requires = "token")]
    url: Option<String>,
    /// For --url: a player's token
    #[arg(long, conflicts_with = "data")]
    token: Option<String>,
    /// The setup to play with
    #[arg(long, value_name = "JSON", default_value = "{}")]
    setup: String,
    #[command(flatten)]
    builds: module_files::Builds,
}

impl Arguments {
    fn client(&self) -> anyhow::Result<Client> {
        match self {
            Self { url: Some(url), token: Some(token), .. } => Ok(Client::new(url, token)),
            Self { data: Some(data), player: Some(player), .. } => {
                let not_served =
                    || Refused(format!("{} is not being served: run `umpire serve`", data.display()));
                let running = Running::find(data).ok_or_else(not_served)?;
                let token = KeyFile::load(&KeyFile::path_for(data)?)?.token(player, Role::Player, TOKEN_LIFE);
                Ok(Client::new(&running.url, &token))
            }
            _ => bail!("give --data and --player, or --url and --token"),
        }
    }
}

pub(super) fn run(arguments: &Arguments, json: bool) -> anyhow::Result<Exit> {
    let client = arguments.client()?;
    let mut versions = client.games()?.items.into_iter().map(|item| item.version);
    let version = versions.rfind(|version| same_name(&arguments.game, version.game.name()));
    let version = version.ok_or_else(|| Refused(format!("{} is not published", safe(&arguments.game))))?;
    arguments.builds.allow()?;
    let module = crate::ledger::fetch_module(&client, arguments.data.as_deref(), &version)?;
    let setup = module_files::setup(&version.game, &arguments.setup)?;

    let request = StartRequest::new(format!("bot-{}", new_request_id()?), &setup, "umpire-bot");
    let start = client.start(&StartRequest { rules: Some(version.rules), ..request })?;
    let began = Instant::now();
    let seed = start.seed.context("the start has no seed")?;
    let module =
        module.for_session(SessionContext { player: start.player, day: start.day, ..Default::default() });
    let manifest = module.manifest();
    let mut log =
        umpire_games::bots::play_at_random(&module, &seed, &setup, Skill::Good, 0)?.inputs.resolved(manifest);
    // An online input may cost the player something, and only the service knows its reply. So the bot stops there.
    log.truncate(log.iter().position(|input| manifest.online(input).is_some()).unwrap_or(log.len()));
    let inputs = manifest.log(&log);

    let (played_ms, claim) = {
        let Played { play, outcome, .. } = Played::new(&module, &seed, &setup, &inputs)?;
        (play.played_ms(), Some(Claim::new(outcome.score())))
    };
    let soonest = Duration::from_millis(played_ms.saturating_sub(EARLY_GRACE_MS - 100).into());
    let wait = soonest.saturating_sub(began.elapsed());
    if wait.as_secs() > 1 {
        terminal::warn(format!("Waiting {} s, as a replay that comes too soon is rejected.", wait.as_secs()));
    }
    thread::sleep(wait);
    let receipt = client.settle(&Submission { ticket: start.ticket, inputs, claim })?;
    if json {
        terminal::print_json(&receipt)?;
    } else {
        terminal::print(format!("Session {}", receipt.session))?;
        wording::receipt(&receipt)
            .iter()
            .try_for_each(|line| terminal::print(format!("  {}", safe(line))))?;
    }
    Ok(if receipt.status == Status::Verified { Exit::Fine } else { Exit::Failed })
}
