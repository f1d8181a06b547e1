//! What a process settles before it starts anything: its keys, its ledger, and the shards that it holds.
//!
//! It creates keys, a ledger or a shard only where that is plainly new. Otherwise it refuses, and writes nothing.

use std::{path::Path, time::Duration};

use umpire_core::LedgerId;
use umpire_ledger::{Folder, Identity, LOST_SHARD_ADVICE, ShardFolder};

use crate::{
    Duty, Error, KeyFile, Mode, Options, Own,
    nats::{KnownLedger, Nats},
};

/// How long to wait for a shard that a `ledger` command, or a process that is ending, still has.
const LOCK_WAIT: Duration = Duration::from_secs(5);
/// How long a process with an empty folder waits for the one that brings the ledger to NATS.
const LEDGER_WAIT: Duration = Duration::from_secs(10);

/// What a process will hold.
pub(crate) struct Agreed {
    pub(crate) identity: Identity,
    pub(crate) shards: Vec<u16>,
    /// Whether NATS has the ledger as new, so that a shard whose stream is empty has yet to begin.
    pub(crate) is_new_in_nats: bool,
}

pub(crate) async fn connect(options: &Options, ledger: LedgerId) -> Result<Option<Nats>, Error> {
    let Mode::Nats { options: nats, .. } = &options.mode else { return Ok(None) };
    Nats::connect(nats, ledger, &options.settings.limits).await.map(Some)
}

pub(crate) async fn load_keys(path: &Path, folder: &Folder, options: &Options) -> Result<KeyFile, Error> {
    if path.exists() {
        return KeyFile::load(path);
    }
    KeyFile::check_may_create(path, folder)?;
    // The ledger has no id yet, and listing the account's streams takes none.
    if let Some(nats) = connect(options, LedgerId([0; 8])).await?
        && let Some(other) = nats.any_ledger().await?
        // A process that started at the same moment may have made both.
        && !path.exists()
    {
        return Err(Error::Setup(format!(
            "there is no keys file at {0}, and NATS holds ledger {other}: give --keys with that ledger's file. To begin \
             a second ledger in the account, first run `umpire keys list --keys {0}`",
            path.display()
        )));
    }
    KeyFile::load_or_create(path, None)
}

/// Settles what the ledger is, among the options, the folder and NATS. This writes nothing.
pub(crate) async fn agree(
    options: &Options,
    folder: &Folder,
    stored: Option<Identity>,
    keys: &KeyFile,
    nats: Option<&Nats>,
) -> Result<Agreed, Error> {
    if let (Mode::Offline, Some(identity)) = (&options.mode, stored) {
        return Ok(Agreed {
            identity,
            shards: folder.shard_numbers()?.into_iter().collect(),
            is_new_in_nats: false,
        });
    }
    let mut in_nats = match nats {
        Some(nats) => nats.ledger().await?,
        None => None,
    };
    if stored.is_none() && in_nats.is_none() {
        folder.check_is_new()?;
        in_nats = check_may_create(options, keys, nats).await?;
    }
    let known = stored.or(in_nats.map(|known| known.identity));
    let shards = options.shards.or(known.map(|known| known.shards)).unwrap_or(1);
    let identity = Identity { ledger: keys.ledger(), shards, sandbox: options.sandbox }.checked()?;
    if let Some(stored) = stored {
        identity.agrees_with(&stored, &folder.path().display().to_string())?;
    }
    let is_new_in_nats = in_nats
        .map_or(nats.is_some() && stored.is_none() && keys.is_in_use() == Some(false), |known| known.is_new);
    Ok(Agreed { identity, shards: shards_to_own(options, shards)?, is_new_in_nats })
}

/// For a ledger that neither the folder nor NATS has. Returns it, if another process brings it to NATS meanwhile.
async fn check_may_create(
    options: &Options,
    keys: &KeyFile,
    nats: Option<&Nats>,
) -> Result<Option<KnownLedger>, Error> {
    let refusal = |places: String, advice: &str| {
        Error::Setup(format!(
            "the keys are those of ledger {}, which is not in {places}: {advice}, or restore a backup. A new ledger \
             needs a new keys file",
            keys.ledger()
        ))
    };
    let data = options.data.display();
    let Some(nats) = nats else {
        let is_elsewhere = keys.is_in_use() == Some(true);
        return if is_elsewhere {
            Err(refusal(data.to_string(), "give --data its folder"))
        } else {
            Ok(None)
        };
    };
    // A process with no shards can only make empty streams, which then wait for the ledger's own folder.
    if keys.is_in_use() == Some(false) || !options.has(Duty::Ledger) && options.shards.is_some() {
        return Ok(None);
    }
    tracing::info!("waiting for a process that has the ledger's folder");
    let began = tokio::time::Instant::now();
    while began.elapsed() < LEDGER_WAIT {
        tokio::time::sleep(Duration::from_millis(250)).await;
        if let Some(known) = nats.ledger().await? {
            return Ok(Some(known));
        }
    }
    Err(refusal(format!("{data} or in NATS"), "first start a process on its folder"))
}

fn shards_to_own(options: &Options, shards: u16) -> Result<Vec<u16>, Error> {
    let mut owned: Vec<u16> = match &options.mode {
        _ if !options.has(Duty::Ledger) => Vec::new(),
        Mode::Nats { own: Own::Only(own), .. } => own.clone(),
        _ => (0..shards).collect(),
    };
    owned.sort_unstable();
    owned.dedup();
    if let Some(beyond) = owned.last().filter(|&&shard| shard >= shards) {
        return Err(Error::Setup(format!(
            "--own names shard {beyond}, but the ledger's shards are 0 to {}",
            shards - 1
        )));
    }
    Ok(owned)
}

/// Makes the streams and the folder for what has been agreed, where they are missing.
pub(crate) async fn create(agreed: &Agreed, folder: &Folder, nats: Option<&Nats>) -> Result<(), Error> {
    let Agreed { identity, shards, is_new_in_nats } = agreed;
    if let Some(nats) = nats {
        nats.set_up(KnownLedger { identity: *identity, is_new: *is_new_in_nats }).await?;
        // With a replica to fill it from, a missing folder is no loss.
        shards.iter().try_for_each(|&shard| folder.create_shard(shard))?;
    }
    folder.adopt(identity, if nats.is_some() { &[] } else { shards })?;
    Ok(folder.make_private()?)
}

pub(crate) async fn lock_shards(
    folder: &Folder,
    numbers: &[u16],
    mode: &Mode,
) -> Result<Vec<(u16, ShardFolder)>, Error> {
    let (began, mut locked) = (tokio::time::Instant::now(), Vec::new());
    for &number in numbers {
        let shard = loop {
            match folder.lock_shard(number) {
                Err(umpire_ledger::Error::InUse(_))
                    if !matches!(mode, Mode::Offline) && began.elapsed() < LOCK_WAIT =>
                {
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
                shard => break shard?,
            }
        };
        // Answers from a follower's copy would be wrong, and a backup of it incomplete.
        if matches!(mode, Mode::Offline) && shard.is_following() {
            continue;
        }
        if !matches!(mode, Mode::Nats { .. }) && shard.is_empty()? && !shard.is_new() {
            return Err(Error::Setup(format!("shard-{number} has lost its log: {LOST_SHARD_ADVICE}")));
        }
        if let (Mode::Alone, Some(problem)) = (mode, needs_nats(&shard)) {
            return Err(Error::Setup(problem));
        }
        locked.push((number, shard));
    }
    Ok(locked)
}

/// Why a folder can't be written without NATS, if it can't.
pub(crate) fn needs_nats(folder: &ShardFolder) -> Option<String> {
    (folder.is_clustered() || folder.is_replicating()).then(|| {
        "this folder is part of a cluster, whose EVENTS streams may be ahead of it: serve it with --nats, and make \
         changes through a running process. To take it out of the cluster for good, run `umpire ledger detach`"
            .to_owned()
    })
}
