//! What a ledger process does, as it starts, about the economy in its config file.
//!
//! The ledger holds the economy. A file counts only in a new ledger, and for the keys that have been edited in it.

use futures_util::future::select_ok;
use umpire_calls::{FileStatus, GetFileStatus, RecordFile};
use umpire_economy::{Config, ConfigId, ConfigPatch, events::Note};
use umpire_ledger::Folder;

use crate::{
    Error, Options,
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
    // In a cluster the ledger's last file may be another process's, so each folder remembers its own.
    let own_last_file = Remembered::Economy.read(&folder)?.filter(|_| router.nats.is_some());
    let file_after = |last_file: &str| {
        let economy = options.settings.economy_after(&read_config(last_file).map_err(cannot_apply)?);
        if economy != options.settings.economy {
            tracing::warn!(
                "this ledger offers every built-in game beside its own: set `built_in` to those that you want"
            );
        }
        Ok::<_, Error>(economy)
    };
    let mut file = own_last_file.as_deref().map_or(Ok(options.settings.economy.clone()), file_after)?;
    if own_last_file == Some(file.to_text()) {
        return Ok(());
    }
    let Some(mut status) = file_status(router, &file, own_last_file.is_some()).await? else { return Ok(()) };
    if own_last_file.is_none() {
        file = file_after(&status.last_file)?;
        if file != options.settings.economy {
            status = file_status(router, &file, false).await?.unwrap_or(status);
        }
    }
    let is_unedited = match own_last_file {
        Some(_) => false,
        None => status.last_file == file.to_text() || router.nats.is_some() && status.has_had,
    };
    if !is_unedited {
        let last_file = own_last_file.as_ref().unwrap_or(&status.last_file);
        take_up_edit(router, options, &file, last_file, &status).await?;
    }
    router.nats.as_ref().map_or(Ok(()), |_| Remembered::Economy.write(&folder, &file.to_text()))
}

/// What the ledger knows of a file. None, if no shard can say and the start may go on without.
async fn file_status(router: &Router, file: &Config, is_edited: bool) -> Result<Option<FileStatus>, Error> {
    let file = ConfigId::of(&file.to_text());
    let ask = |shard| Box::pin(router.ask(shard, GetFileStatus { now: now(), file }));
    match ask(HOME_SHARD).await {
        Ok(status) => Ok(Some(status)),
        // The other shards have copies of all that was applied.
        Err(_) if router.is_automatic => {
            let any_shard = select_ok((0..router.identity.shards).map(ask)).await;
            match any_shard {
                Ok((status, _)) => Ok(Some(status)),
                Err(refusal) if is_edited => Err(cannot_apply(refusal)),
                Err(_) => Ok(None),
            }
        }
        // Processes start in any order, and shard 0's owner will apply the same edit when it comes.
        Err(_) if router.owned.iter().all(|shard| shard.number != HOME_SHARD) => Ok(None),
        Err(refusal) => Err(Error::Unavailable(refusal.detail)),
    }
}

async fn take_up_edit(
    router: &Router,
    options: &Options,
    file: &Config,
    last_file: &str,
    status: &FileStatus,
) -> Result<(), Error> {
    if !options.settings.sets_economy && *file == Config::default() {
        return check_nothing_is_missing(options, status);
    }
    let in_force = read_config(&status.editable).map_err(cannot_apply)?;
    if router.is_automatic {
        // Any process may lead next, so none may bring an economy of its own.
        let Some(difference) =
            differences(&in_force, &options.settings.economy_after(&in_force)).into_iter().next()
        else {
            return Ok(());
        };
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
