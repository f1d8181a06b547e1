//! What a ledger process does, as it starts, about the economy in its config file.
//!
//! The ledger holds the economy. A file counts only in a new ledger, and for the keys that have been edited in it.

use futures_util::future::select_ok;
use umpire_economy::{Config, ConfigId, ConfigPatch, events::Note};
use umpire_ledger::Folder;

use crate::{
    Error, Options, Settings,
    calls::{FileStatus, GetFileStatus, RecordFile},
    cluster::{
        live_config::{self, Change},
        router::{HOME_SHARD, Router},
    },
    config::{differences, read_config},
    host::{remembered::Remembered, system::now},
};

/// Applies what has been edited in the file. Fails if the start would otherwise pay by an economy that nobody meant.
pub(crate) async fn take_up(router: &Router, options: &Options) -> Result<(), Error> {
    let folder = Folder::new(&options.data);
    let file = options.settings.economy.to_text();
    // In a cluster the ledger's last file may be another process's, so each folder remembers its own.
    let own_last_file = Remembered::Economy.read(&folder)?.filter(|_| router.nats.is_some());
    if own_last_file.as_ref() == Some(&file)
        || own_last_file.as_ref().is_some_and(|last| keeps_games_on(options, last))
    {
        return Ok(());
    }
    let ask = |shard| Box::pin(router.ask(shard, GetFileStatus { now: now(), file: ConfigId::of(&file) }));
    let status = match ask(HOME_SHARD).await {
        Ok(status) => status,
        // The other shards have copies of all that was applied.
        Err(_) if router.is_automatic => {
            let any_shard = select_ok((0..router.identity.shards).map(ask)).await;
            match any_shard {
                Ok((status, _)) => status,
                Err(refusal) if own_last_file.is_some() => return Err(cannot_apply(refusal)),
                Err(_) => return Ok(()),
            }
        }
        // Processes start in any order, and shard 0's owner will apply the same edit when it comes.
        Err(_) if router.owned.iter().all(|shard| shard.number != HOME_SHARD) => return Ok(()),
        Err(refusal) => return Err(Error::Unavailable(refusal.detail)),
    };
    if own_last_file.is_none() && keeps_games_on(options, &status.last_file) {
        return router
            .nats
            .as_ref()
            .map_or(Ok(()), |_| Remembered::Economy.write(&folder, &status.last_file));
    }
    let is_unedited = match own_last_file {
        Some(_) => false,
        None => status.last_file == file || router.nats.is_some() && status.has_had,
    };
    if !is_unedited {
        let last_file = own_last_file.as_ref().unwrap_or(&status.last_file);
        take_up_edit(router, options, last_file, &status).await?;
    }
    router.nats.as_ref().map_or(Ok(()), |_| Remembered::Economy.write(&folder, &file))
}

/// Whether the file is the one that a ledger took while every built-in game was on, and is silent about them. An
/// upgrade alone must not turn a game off.
fn keeps_games_on(options: &Options, last_file: &str) -> bool {
    let Settings { economy, sets_built_in, .. } = &options.settings;
    let all_on = Config { built_in: Config::default().built_in, ..economy.clone() };
    let keeps = !sets_built_in && all_on != *economy && all_on.to_text() == last_file;
    if keeps {
        tracing::warn!(
            "the built-in games stay on until the economy is next edited: set `built_in` to those that you want"
        );
    }
    keeps
}

async fn take_up_edit(
    router: &Router,
    options: &Options,
    last_file: &str,
    status: &FileStatus,
) -> Result<(), Error> {
    let file = &options.settings.economy;
    if !options.settings.sets_economy && *file == Config::default() {
        return check_nothing_is_missing(options, status);
    }
    let in_force = read_config(&status.editable).map_err(cannot_apply)?;
    if router.is_automatic {
        // Any process may lead next, so none may bring an economy of its own.
        let Some(difference) = differences(&in_force, file).into_iter().next() else { return Ok(()) };
        return Err(Error::Setup(format!(
            "the config's economy differs from the ledger's, as in {}. With --own auto a restart doesn't change it: \
             run `umpire ledger config apply` with this file first",
            difference.key
        )));
    }
    let edits = ConfigPatch::between(&read_config(last_file).map_err(cannot_apply)?, file);
    let config = edits.over(&in_force).map_err(cannot_apply)?;
    let config = config.checked().map_err(|(key, problem)| cannot_apply(format!("{key}: {problem}")))?;
    for kept in differences(file, &config) {
        tracing::warn!(
            key = kept.key,
            "this key was not edited in the file, so it stays as staff applied it"
        );
    }
    let change = Change {
        config,
        note: Note::new("umpire", "the service's file changed"),
        from: None,
        until: None,
        edits: Some(edits),
    };
    live_config::apply(router, now(), change, false).await.map_err(cannot_apply)?;
    let record = RecordFile { now: now(), config: file.to_text() };
    router.ask(HOME_SHARD, record).await.map(drop).map_err(cannot_apply)
}

/// A start that brings no economy leaves the ledger's as it is, unless its file seems to have been lost or emptied.
fn check_nothing_is_missing(options: &Options, status: &FileStatus) -> Result<(), Error> {
    if status.last_file == Config::default().to_text() {
        return Ok(());
    }
    let problem = match &options.config_file {
        None => "this ledger has been served with a config: give --config FILE".to_owned(),
        Some(_) if status.is_last_file_replaced => return Ok(()),
        Some(path) => {
            format!("{} no longer has the economy that the ledger took from its config", path.display())
        }
    };
    Err(Error::Setup(format!(
        "{problem}. If that is lost, `umpire ledger config show` prints the economy again"
    )))
}

fn cannot_apply(problem: impl std::fmt::Display) -> Error {
    Error::Setup(format!("the economy in the config was edited, and can't be applied: {problem}"))
}
