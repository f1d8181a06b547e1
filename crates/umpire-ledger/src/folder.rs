//! A ledger's folder: what it is, and where each shard lives.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_protocol::{LedgerId, SLOTS, json};

use crate::{
    Error, Store, Stores,
    sled_store::{SledStore, sync_path},
};

/// The newest version of `ledger.json` and the folder's layout, which is the one that this build writes.
const FORMAT: u8 = 1;
/// Raise it whenever a projection's key or value changes. Those of any other version are folded again from the log.
const VIEWS_FORMAT: &str = "2";
const ROUTING: &str = "blake3-slot-256";
const LOG_CACHE_BYTES: u64 = 16 << 20;
const VIEWS_CACHE_BYTES: u64 = 64 << 20;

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

    /// The JSON that is kept on disk and in NATS.
    pub fn to_text(&self) -> String {
        let manifest = Manifest { format: FORMAT, routing: ROUTING.to_owned(), identity: *self };
        serde_json::to_string(&manifest).expect("a manifest is plain data")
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

    /// Makes the folder this ledger's, with empty folders for `shards`, or checks that it already is.
    pub fn adopt(&self, identity: &Identity, shards: &[u16]) -> Result<(), Error> {
        if self.identity()?.is_none() {
            shards.iter().try_for_each(|&shard| self.create_shard(shard))?;
            create_once(&self.manifest(), format!("{}\n", identity.to_text()).as_bytes())?;
        }
        self.identity()?.map_or(Ok(()), |found| identity.agrees_with(&found, &self.0.display().to_string()))
    }

    /// Whether the shard has a folder here.
    pub fn has_shard(&self, shard: u16) -> bool {
        self.shard_path(shard).is_dir()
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
            let cure = "start with --nats to restore it from its EVENTS stream, or restore a backup";
            return Err(Error::Unusable(format!("{} is missing: {cure}", path.display())));
        }
        let lock = File::options()
            .create(true)
            .append(true)
            .open(path.join("lock"))
            .map_err(Error::on("lock", &path))?;
        match lock.try_lock() {
            Ok(()) => Ok(ShardFolder { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(shard)),
            Err(TryLockError::Error(cause)) => Err(Error::on("lock", &path)(cause)),
        }
    }
}

/// Writes a file whole and durably, readable by its owner alone, unless it exists. Of two processes that race,
/// one wins and both then read the same file.
pub fn create_once(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let create = || {
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(contents)?;
        draft.as_file().sync_all()?;
        match draft.persist_noclobber(path) {
            Err(lost) if lost.error.kind() != io::ErrorKind::AlreadyExists => Err(lost.error),
            _ => Ok(()),
        }
    };
    create().map_err(Error::on("create", path))?;
    [folder].into_iter().chain(folder.parent()).try_for_each(sync_path)
}

/// One shard's folder, locked until this is dropped.
#[derive(Debug)]
pub struct ShardFolder {
    path: PathBuf,
    _lock: File,
}

impl ShardFolder {
    /// Opens the log and the projections. Projections that can't be read are dropped, to be folded again.
    pub fn open(&self) -> Result<Stores, Error> {
        let log = Arc::new(SledStore::open(&self.path.join("log"), LOG_CACHE_BYTES)?.for_appending()?);
        self.remove("scratch")?;
        let open_views = || self.open_views("views");
        let views = match open_views() {
            Err(Error::Unusable(problem)) => {
                tracing::warn!(
                    problem,
                    "the projections can't be read, so they will be rebuilt from the log"
                );
                self.drop_views()?;
                open_views()?
            }
            opened => opened?,
        };
        Ok(Stores { log, views: Arc::new(views) })
    }

    /// Opens a store of projections, or makes an empty one.
    fn open_views(&self, name: &str) -> Result<SledStore, Error> {
        let folder = self.path.join(name);
        let mark = folder.join("format");
        if !folder.exists() {
            create_once(&mark, VIEWS_FORMAT.as_bytes())?;
        }
        let found = match fs::read_to_string(&mark) {
            // The first release left no mark.
            Err(error) if error.kind() == io::ErrorKind::NotFound => "1".to_owned(),
            found => found.map_err(Error::on("read", &mark))?,
        };
        if found != VIEWS_FORMAT {
            return Err(Error::Unusable(format!(
                "they have format {found:.20}, and this build uses {VIEWS_FORMAT}"
            )));
        }
        SledStore::open(&folder, VIEWS_CACHE_BYTES)
    }

    /// An empty store for a fresh fold.
    pub fn scratch(&self) -> Result<Arc<dyn Store>, Error> {
        self.remove("scratch")?;
        Ok(Arc::new(self.open_views("scratch")?))
    }

    /// Removes the scratch store, which must be closed.
    pub fn drop_scratch(&self) -> Result<(), Error> {
        self.remove("scratch")
    }

    /// Puts the scratch store in the projections' place. Both must be closed. A crash in between leaves no
    /// projections, and opening then folds them again.
    pub fn promote_scratch(&self) -> Result<(), Error> {
        self.drop_views()?;
        fs::rename(self.path.join("scratch"), self.path.join("views"))
            .map_err(Error::on("rename in", &self.path))?;
        sync_path(&self.path)
    }

    /// Removes the projections, which must be closed. Renaming first means that a crash can't leave half.
    pub fn drop_views(&self) -> Result<(), Error> {
        self.remove("dropped")?;
        absent_is_fine(fs::rename(self.path.join("views"), self.path.join("dropped")))
            .map_err(Error::on("rename in", &self.path))?;
        sync_path(&self.path)?;
        self.remove("dropped")
    }

    fn remove(&self, name: &str) -> Result<(), Error> {
        let path = self.path.join(name);
        absent_is_fine(fs::remove_dir_all(&path)).map_err(Error::on("remove", &path))
    }

    /// A file that exists from when a replicating owner opens the shard until it closes it cleanly. While it
    /// does, the replica may hold commits that this folder lacks, so writing here alone could fork the chain.
    pub fn replicating_mark(&self) -> PathBuf {
        self.path.join("replicating")
    }

    /// Sets or clears [`Self::replicating_mark`].
    pub fn set_replicating(&self, replicating: bool) -> Result<(), Error> {
        let mark = self.replicating_mark();
        let changed =
            if replicating { File::create(&mark).map(drop) } else { absent_is_fine(fs::remove_file(&mark)) };
        changed.map_err(Error::on("write", &mark))?;
        sync_path(&self.path)
    }
}

fn absent_is_fine(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
