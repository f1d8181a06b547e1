//! What a process settles before it starts anything: its keys, its ledger, and the shards that it holds.

use std::{path::Path, time::Duration};

use umpire_ledger::{Folder, Identity, ShardFolder};

use crate::{Duty, Error, KeyFile, Mode, Options, nats::Nats};

/// How long to wait for a shard that a `ledger` command, or a process that is ending, still has.
const LOCK_WAIT: Duration = Duration::from_secs(5);

pub(crate) async fn connect(options: &Options, keys: &KeyFile) -> Result<Option<Nats>, Error> {
    let Mode::Nats { options: nats, .. } = &options.mode else { return Ok(None) };
    Nats::connect(nats, keys.ledger(), &options.settings.limits).await.map(Some)
}

pub(crate) fn load_keys(path: &Path, stored: Option<&Identity>, options: &Options) -> Result<KeyFile, Error> {
    if stored.is_some() && !path.exists() {
        tracing::warn!(path = %path.display(), "the ledger has no keys file, so new keys are made: earlier tokens and open tickets won't work");
    } else if !path.exists() && !Duty::ALL.iter().all(|&duty| options.has(duty)) {
        tracing::warn!(path = %path.display(), "there is no keys file, so this begins a new ledger: its other roles need the same --keys");
    }
    KeyFile::load_or_create(path, stored.map(|stored| stored.ledger))
}

/// Settles what the ledger is, among the options, the folder and NATS. Also returns the shards to own.
pub(crate) async fn agree(
    options: &Options,
    folder: &Folder,
    stored: Option<Identity>,
    keys: &KeyFile,
    nats: Option<&Nats>,
) -> Result<(Identity, Vec<u16>), Error> {
    if let (Mode::Offline, Some(stored)) = (&options.mode, stored) {
        return Ok((stored, (0..stored.shards).filter(|&shard| folder.has_shard(shard)).collect()));
    }
    let known = match nats {
        Some(nats) if stored.is_none() => nats.identity().await?,
        _ => stored,
    };
    let shards = options.shards.or(known.map(|known| known.shards)).unwrap_or(1);
    let identity = Identity { ledger: keys.ledger(), shards, sandbox: options.sandbox }.checked()?;
    let mut owned: Vec<u16> = match &options.mode {
        _ if !options.has(Duty::Ledger) => Vec::new(),
        Mode::Nats { own: Some(own), .. } if !options.own_auto => own.clone(),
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
    if let Some(stored) = stored {
        identity.agrees_with(&stored, &folder.path().display().to_string())?;
    }
    if let Some(nats) = nats {
        nats.set_up(&identity).await?;
        // With a replica to fill it from, a missing folder is no loss.
        owned.iter().try_for_each(|&shard| folder.create_shard(shard))?;
    }
    folder.adopt(&identity, &owned)?;
    Ok((identity, owned))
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
        if let (Mode::Alone, Some(problem)) = (mode, may_be_behind(&shard)) {
            return Err(Error::Setup(problem));
        }
        locked.push((number, shard));
    }
    Ok(locked)
}

/// Why a folder can't be written without NATS, if it can't.
pub(crate) fn may_be_behind(folder: &ShardFolder) -> Option<String> {
    let mark = folder.replicating_mark();
    mark.exists().then(|| {
        format!(
            "this shard last ran over NATS and didn't close cleanly, so its EVENTS stream may be ahead of it: \
             serve it with --nats, or if NATS is lost for good, delete {}",
            mark.display()
        )
    })
}
