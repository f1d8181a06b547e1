//! A ledger's folder: what it is, and where each shard lives.

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{LedgerId, SLOTS, json};

use crate::{
    Error, FolderArchive, ShardFolder,
    disk::{self, create_once, sync_path},
};

/// The newest version of `ledger.json` and the folder's layout, which is the one that this build writes.
const FORMAT: u8 = 2;
/// NATS holds the identity and no folder, and the identity has not changed since this version.
const IDENTITY_FORMAT: u8 = 1;
const ROUTING: &str = "blake3-slot-256";
/// How the name of a restore's temporary folder begins.
pub(crate) const STAGING: &str = "restoring-";

/// What to do about a shard whose files are gone.
pub const LOST_SHARD_ADVICE: &str = "put its folder back, or restore a backup. In a cluster, --nats fills it from its \
    EVENTS stream. `umpire ledger salvage --to DIR` saves what is left";

/// What is fixed when a ledger is created.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Identity {
    pub ledger: LedgerId,
    pub shards: u16,
    pub sandbox: bool,
}

#[derive(Serialize)]
struct Manifest {
    format: u8,
    routing: String,
    #[serde(flatten)]
    identity: Identity,
}

impl Identity {
    /// The shard that owns a slot.
    pub fn shard_of(&self, slot: u8) -> u16 {
        u16::from(slot) % self.shards
    }

    /// The JSON that is kept in NATS.
    pub fn to_text(&self) -> String {
        self.text_in(IDENTITY_FORMAT)
    }

    fn text_in(&self, format: u8) -> String {
        let manifest = Manifest { format, routing: ROUTING.to_owned(), identity: *self };
        serde_json::to_string(&manifest).expect("a manifest is plain data")
    }

    /// Where in an archive a shard's objects are. A restore to another number of shards makes other chains.
    pub fn archive_prefix(&self, shard: u16) -> String {
        format!("{}-{}/shard-{shard}", self.ledger, self.shards)
    }

    /// Reads that JSON, which was found in `place`.
    pub fn from_text(text: &[u8], place: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }

        #[derive(Deserialize)]
        struct Routing {
            routing: String,
        }

        let unreadable = |error| Error::Unusable(format!("{place}: {error}"));
        let Version { format } = json::read(text).map_err(unreadable)?;
        if !(1..=FORMAT.into()).contains(&format) {
            return Err(Error::newer_format(place, format, FORMAT));
        }
        let Routing { routing } = json::read(text).map_err(unreadable)?;
        if routing != ROUTING {
            return Err(Error::Unusable(format!(
                "{place} routes by {routing:?}, and this build by {ROUTING:?}"
            )));
        }
        json::read::<Self>(text).map_err(unreadable)?.checked()
    }

    /// Checks the shard count.
    pub fn checked(self) -> Result<Self, Error> {
        match usize::from(self.shards) {
            1..=SLOTS => Ok(self),
            shards => Err(Error::Unusable(format!("a ledger has 1 to {SLOTS} shards, not {shards}"))),
        }
    }

    /// Checks that this is the ledger `found` in `place`.
    pub fn agrees_with(&self, found: &Self, place: &str) -> Result<(), Error> {
        let problem = if self.ledger != found.ledger {
            format!("is ledger {}, but the keys are for ledger {}", found.ledger, self.ledger)
        } else if self.shards != found.shards {
            format!(
                "has {} shards, not {}: only `umpire ledger restore --shards` changes that",
                found.shards, self.shards
            )
        } else if found.sandbox && !self.sandbox {
            "is a sandbox, and can only be served with --sandbox".to_owned()
        } else if self.sandbox && !found.sandbox {
            "is not a sandbox, and a ledger is one from its creation or never".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Unusable(format!("{place} {problem}")))
    }
}

/// The folder given as `--data`.
#[derive(Debug, Clone)]
pub struct Folder(PathBuf);

impl Folder {
    /// Names a folder, without touching it.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    fn manifest(&self) -> PathBuf {
        self.0.join("ledger.json")
    }

    pub(crate) fn shard_path(&self, shard: u16) -> PathBuf {
        self.0.join(format!("shard-{shard}"))
    }

    /// The ledger that the folder holds, if it holds one. This writes nothing.
    pub fn identity(&self) -> Result<Option<Identity>, Error> {
        let path = self.manifest();
        match fs::read(&path) {
            Ok(text) => Identity::from_text(&text, &path.display().to_string()).map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::on("read", &path)(error)),
        }
    }

    /// The same, but it refuses a folder whose shards don't fit its `ledger.json`, or whose restore was interrupted.
    pub fn checked_identity(&self) -> Result<Option<Identity>, Error> {
        let identity = self.identity()?;
        let place = self.0.display();
        let last_shard = self.shard_numbers()?.last().copied();
        match identity {
            None if self.has_unfinished_restore()? => Err(Error::Unusable(format!(
                "{place} holds an unfinished restore: run `umpire ledger restore` again, or the salvage that made it"
            ))),
            Some(Identity { shards, .. }) if last_shard >= Some(shards) => Err(Error::Unusable(format!(
                "{place} has a shard-{}, but its ledger.json counts {shards}: {}",
                last_shard.unwrap_or_default(),
                self.advice_to_salvage()
            ))),
            identity => Ok(identity),
        }
    }

    /// For a folder with no `ledger.json`: refuses it, unless it has never held a ledger.
    pub fn check_is_new(&self) -> Result<(), Error> {
        let mut stored = disk::list(&self.0.join("archive"))?;
        for shard in self.shard_numbers()? {
            stored.extend(disk::list(&self.shard_path(shard))?);
        }
        // A first start that was interrupted leaves only these.
        if stored.iter().all(|path| path.ends_with(disk::NEW_MARK)) {
            return Ok(());
        }
        Err(Error::Unusable(format!(
            "{} is missing, though the folder holds a ledger: put it back, or {}",
            self.manifest().display(),
            self.advice_to_salvage()
        )))
    }

    fn advice_to_salvage(&self) -> String {
        format!("run `umpire ledger salvage --data {} --to DIR`, and serve DIR", self.0.display())
    }

    /// The shards that have a folder here.
    pub fn shard_numbers(&self) -> Result<BTreeSet<u16>, Error> {
        let number = |path: PathBuf| path.file_name()?.to_str()?.strip_prefix("shard-")?.parse().ok();
        Ok(disk::list(&self.0)?.into_iter().filter_map(number).collect())
    }

    /// For a folder with no `ledger.json`. A shard that has been served is no part of a restore, whatever lies beside it.
    pub(crate) fn has_unfinished_restore(&self) -> Result<bool, Error> {
        let is_restored = |shard| self.shard_path(shard).join(disk::RESTORED).exists();
        Ok(!self.staging_folders()?.is_empty() && self.shard_numbers()?.into_iter().all(is_restored))
    }

    /// The temporary folders of restores that have not ended.
    pub(crate) fn staging_folders(&self) -> Result<Vec<PathBuf>, Error> {
        let is_staging =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(STAGING));
        Ok(disk::list(&self.0)?.into_iter().filter(is_staging).filter(|path| path.is_dir()).collect())
    }

    /// Closes the folder to everyone but its owner.
    pub fn make_private(&self) -> Result<(), Error> {
        let shards = self.shard_numbers()?.into_iter().map(|shard| self.shard_path(shard));
        let others = ["archive", "scan", "login-keys", "running"].map(|name| self.0.join(name));
        // A mounted volume may belong to somebody else, so each folder inside is closed too.
        shards.chain(others).chain([self.0.clone()]).try_for_each(|folder| disk::make_private(&folder))
    }

    /// Makes the folder this ledger's, with new, empty folders for `shards`, or checks that it already is.
    pub fn adopt(&self, identity: &Identity, shards: &[u16]) -> Result<(), Error> {
        if self.identity()?.is_none() {
            for &shard in shards {
                create_once(&self.shard_path(shard).join(disk::NEW_MARK), &[])?;
            }
            create_once(&self.manifest(), (identity.text_in(FORMAT) + "\n").as_bytes())?;
        }
        self.identity()?.map_or(Ok(()), |found| identity.agrees_with(&found, &self.0.display().to_string()))
    }

    /// Marks a folder of an older layout as this one, so that the release which wrote it refuses it by name.
    pub(crate) fn upgrade(&self) -> Result<(), Error> {
        let Some(text) = self.identity()?.map(|identity| identity.text_in(FORMAT) + "\n") else {
            return Ok(());
        };
        let is_current = fs::read(self.manifest()).is_ok_and(|found| found == text.as_bytes());
        if is_current { Ok(()) } else { disk::replace(&self.manifest(), text.as_bytes()) }
    }

    /// One shard's part of the folder's own archive.
    pub fn archive(&self, prefix: &str) -> Arc<FolderArchive> {
        Arc::new(FolderArchive { path: self.0.join("archive").join(prefix), is_shared: false })
    }

    /// Whether the shard has a folder here.
    pub fn has_shard(&self, shard: u16) -> bool {
        self.shard_path(shard).is_dir()
    }

    /// As [`ShardFolder::is_replicating`], without taking the shard.
    pub fn may_be_behind(&self, shard: u16) -> bool {
        self.shard_path(shard).join(disk::REPLICATING).exists()
    }

    /// Gives the shard a folder, if it has none.
    pub fn create_shard(&self, shard: u16) -> Result<(), Error> {
        let path = self.shard_path(shard);
        fs::create_dir_all(&path).map_err(Error::on("create", &path))?;
        sync_path(&self.0)
    }

    /// Takes a shard's folder for this process alone.
    pub fn lock_shard(&self, shard: u16) -> Result<ShardFolder, Error> {
        let path = self.shard_path(shard);
        if !self.has_shard(shard) {
            return Err(Error::Unusable(format!("{} is missing: {LOST_SHARD_ADVICE}", path.display())));
        }
        let lock = File::options()
            .create(true)
            .append(true)
            .open(path.join("lock"))
            .map_err(Error::on("lock", &path))?;
        // A restore has no identity until it is done, and archives nothing.
        let prefix = self.identity()?.map(|identity| identity.archive_prefix(shard)).unwrap_or_default();
        let archive = self.archive(&prefix);
        match lock.try_lock() {
            Ok(()) => Ok(ShardFolder { ledger: self.clone(), number: shard, path, archive, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(shard)),
            Err(TryLockError::Error(cause)) => Err(Error::on("lock", &path)(cause)),
        }
    }
}
