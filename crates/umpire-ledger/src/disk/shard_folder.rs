//! One shard's folder, and opening what is in it without destroying evidence.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use umpire_core::{Instant, binary};

use super::{
    files::{self, absent_is_fine},
    log_store::{LogStore, generations_in},
    mark_files::MarkFiles,
    sled_store::SledStore,
    view_store::{self, ViewStore},
};
use crate::{
    Archive, Error, Folder, Head, Mark, Marks, Store, Stores,
    archive::Index,
    commit::CHUNK,
    log::{Recent, read_head},
    views::keys,
};

const CLUSTERED: &str = "clustered";
const FOLLOWING: &str = "following";
pub(crate) const REPLICATING: &str = "replicating";
pub(crate) const RESTORED: &str = "restored";
pub(crate) const NEW_MARK: &str = "new";
const SET_ASIDE: &str = "damaged-";

/// One shard's folder, locked until this is dropped.
pub struct ShardFolder {
    pub(crate) ledger: Folder,
    pub(crate) number: u16,
    pub(crate) path: PathBuf,
    pub(crate) archive: Arc<dyn Archive>,
    pub(crate) _lock: File,
}

impl ShardFolder {
    /// Uses another archive than the one in the ledger's folder.
    #[must_use]
    pub fn with_archive(self, archive: Arc<dyn Archive>) -> Self {
        Self { archive, ..self }
    }

    /// Checks that the archive has what this shard has sealed, as one that is new to it may not.
    pub fn check_archive(&self) -> Result<(), Error> {
        let Some(ours) = Index::kept_in(&*self.marks())? else { return Ok(()) };
        let theirs = ours.other_in(&*self.archive)?.filter(|theirs| theirs.version > ours.version);
        let names: BTreeSet<_> = self.archive.names()?.into_iter().collect();
        match theirs.unwrap_or(ours).names().find(|name| !names.contains(name)) {
            Some(name) => {
                Err(Error::Archive(format!("it lacks {name}: copy all of the old archive to it first")))
            }
            None => Ok(()),
        }
    }

    /// Opens the shard's storage. A damaged log is left exactly as it is. Damaged projections are dropped.
    pub fn open(&self) -> Result<Stores, Error> {
        let marks = self.marks();
        self.take_up_first_release(&*marks)?;
        self.try_log(&*marks)?;
        self.ledger.upgrade()?;
        self.drop_scratch()?;
        Ok(Stores {
            log: Arc::new(LogStore::open(&self.path)?),
            views: Arc::new(ViewStore::open(self.path.join("views"))?),
            marks,
            archive: self.archive.clone(),
        })
    }

    pub(crate) fn marks(&self) -> Arc<dyn Marks> {
        Arc::new(MarkFiles::new(self.path.clone()))
    }

    /// The first release kept no head. Its projections are about to be dropped, and their watermark is the only sign
    /// of how far its log should reach.
    fn take_up_first_release(&self, marks: &dyn Marks) -> Result<(), Error> {
        let views = self.path.join("views");
        if !views.exists() || view_store::format_in(&views)? != "1" || read_head(marks)?.is_some() {
            return Ok(());
        }
        let watermark = SledStore::open(&views, 1 << 20).and_then(|views| views.get(&[keys::WATERMARK]));
        match watermark.ok().flatten().and_then(|bytes| Some(binary::decode_start::<Head>(&bytes).ok()?.0)) {
            Some(head) => marks.write(Mark::Head, &binary::encode(&head)),
            None => Ok(()),
        }
    }

    /// sled takes damage near the end of its file for a torn write, and overwrites all after it while it opens. So it is
    /// first given a copy, and only gets the real files if it finds every commit in that.
    fn try_log(&self, marks: &dyn Marks) -> Result<(), Error> {
        let generations = generations_in(&self.path)?;
        let Some(first_chunk) = generations.keys().next() else { return Ok(()) };
        let acknowledged = read_head(marks)?;
        let first_seq = 1 + Index::kept_in(marks)?.map_or(0, |index| index.head().events);
        let check = |log: &Recent| log.check_from(first_chunk * CHUNK, first_seq, acknowledged);
        self.with_copy_of(generations.values(), check).map_err(|error| match error {
            Error::Unusable(problem) => Error::damaged(first_seq, format!("from there on, {problem}")),
            other => other,
        })
    }

    /// Lets sled recover a copy of these generations of the log, and reads from that.
    pub(crate) fn with_copy_of<T>(
        &self,
        generations: impl IntoIterator<Item = impl AsRef<Path>>,
        read: impl FnOnce(&Recent) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let trial = self.path.join("trial");
        files::remove_folder(&trial)?;
        let copy = |path: &Path| files::copy_folder(path, &trial.join(path.file_name().unwrap_or_default()));
        let copied = generations.into_iter().try_for_each(|path| copy(path.as_ref()));
        let result = copied.and_then(|()| read(&Recent(Arc::new(LogStore::open(&trial)?))));
        files::remove_folder(&trial).and(result)
    }

    /// The folders of the log's generations, with any that were set aside.
    pub(crate) fn all_generations(&self) -> Result<Vec<PathBuf>, Error> {
        let mut all = Vec::new();
        for folder in self.set_aside_folders()?.iter().chain([&self.path]) {
            all.extend(generations_in(folder)?.into_values());
        }
        Ok(all)
    }

    /// Moves a damaged log out of the way, so that it can be fetched again from a replica. Its head stays, as what is
    /// acknowledged. Returns where it now is, or None if there was no log.
    pub fn set_aside_log(&self) -> Result<Option<PathBuf>, Error> {
        files::remove_folder(&self.path.join("views"))?;
        let generations = generations_in(&self.path)?;
        if generations.is_empty() {
            return Ok(None);
        }
        let mut places = (1..).map(|number| self.path.join(format!("{SET_ASIDE}{number}")));
        let place = places.find(|place| !place.exists()).expect("the numbers don't end");
        fs::create_dir(&place).map_err(Error::on("create", &place))?;
        for path in generations.values().rev() {
            files::rename(path, &place.join(path.file_name().unwrap_or_default()))?;
        }
        Ok(Some(place))
    }

    /// The damaged logs that were set aside. Only a person deletes those.
    pub fn set_aside_folders(&self) -> Result<Vec<PathBuf>, Error> {
        let is_set_aside = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(SET_ASIDE))
        };
        Ok(files::list(&self.path)?.into_iter().filter(is_set_aside).collect())
    }

    /// An empty store for a fresh fold.
    pub fn scratch(&self) -> Result<Arc<dyn Store>, Error> {
        self.drop_scratch()?;
        Ok(Arc::new(ViewStore::open(self.path.join("scratch"))?))
    }

    /// Removes the scratch store, which must be closed.
    pub fn drop_scratch(&self) -> Result<(), Error> {
        files::remove_folder(&self.path.join("scratch"))
    }

    /// Puts the scratch store in the projections' place. Both must be closed. A crash in between leaves no
    /// projections, and opening then folds them again.
    pub fn promote_scratch(&self) -> Result<(), Error> {
        self.drop_views()?;
        files::rename(&self.path.join("scratch"), &self.path.join("views"))
    }

    /// Removes the projections, which must be closed.
    pub fn drop_views(&self) -> Result<(), Error> {
        files::remove_folder(&self.path.join("views"))
    }

    /// Whether it was made for a new ledger, and has yet to commit. Any other shard that is empty has lost its files.
    pub fn is_new(&self) -> bool {
        self.path.join(NEW_MARK).exists()
    }

    /// Sets or clears [`Self::is_new`].
    pub fn set_new(&self, is_new: bool) -> Result<(), Error> {
        self.set_mark(self.path.join(NEW_MARK), is_new)
    }

    /// When it was restored, if it has not been served since.
    pub fn restored_at(&self) -> Result<Option<Instant>, Error> {
        let path = self.path.join(RESTORED);
        let text = absent_is_fine(fs::read_to_string(&path).map(Some)).map_err(Error::on("read", &path))?;
        let unreadable =
            |_| Error::Unusable(format!("{} is damaged: restore the backup again", path.display()));
        text.map(|text| text.parse().map_err(unreadable)).transpose()
    }

    /// Sets or clears [`Self::restored_at`].
    pub fn set_restored_at(&self, at: Option<Instant>) -> Result<(), Error> {
        let path = self.path.join(RESTORED);
        match at {
            Some(at) => files::replace(&path, at.to_string().as_bytes()),
            None => self.set_mark(path, false),
        }
    }

    /// True from when a replicating owner opens the shard until it closes it cleanly. The replica may then hold commits
    /// that this folder lacks.
    pub fn is_replicating(&self) -> bool {
        self.path.join(REPLICATING).exists()
    }

    /// Sets or clears [`Self::is_replicating`].
    pub fn set_replicating(&self, replicating: bool) -> Result<(), Error> {
        self.set_mark(self.path.join(REPLICATING), replicating)
    }

    /// Whether the shard was last served with a replica, however that ended.
    pub fn is_clustered(&self) -> bool {
        self.path.join(CLUSTERED).exists()
    }

    /// Sets or clears [`Self::is_clustered`].
    pub fn set_clustered(&self, is_clustered: bool) -> Result<(), Error> {
        self.set_mark(self.path.join(CLUSTERED), is_clustered)
    }

    /// Whether this is only a follower's copy of the shard, which may be behind or empty.
    pub fn is_following(&self) -> bool {
        self.path.join(FOLLOWING).exists()
    }

    /// Sets or clears [`Self::is_following`].
    pub fn set_following(&self, is_following: bool) -> Result<(), Error> {
        self.set_mark(self.path.join(FOLLOWING), is_following)
    }

    /// Whether it has no commits, and no sign of having had any.
    pub fn is_empty(&self) -> Result<bool, Error> {
        Ok(generations_in(&self.path)?.is_empty() && read_head(&*self.marks())?.is_none())
    }

    /// How many commits it is known to have, without opening it.
    pub fn acknowledged_commits(&self) -> Result<u64, Error> {
        Ok(read_head(&*self.marks())?.map_or(0, |head| head.commits))
    }

    /// Removes a follower's copy, which must be closed. What a crash leaves of it is mended from the replica.
    pub fn drop_copy(&self) -> Result<(), Error> {
        self.drop_views()?;
        for mark in [Mark::Head, Mark::Sealed] {
            MarkFiles::new(self.path.clone()).remove(mark)?;
        }
        generations_in(&self.path)?.values().rev().try_for_each(|path| files::remove_folder(path))?;
        if self.archive.is_shared() {
            return self.tidy_former_archive();
        }
        self.archive.names()?.iter().try_for_each(|name| self.archive.remove(name))
    }

    /// After a move to a shared archive, removes from the folder's own whatever a compaction has since removed from that.
    pub fn tidy_former_archive(&self) -> Result<(), Error> {
        let Some(identity) = self.ledger.identity()? else { return Ok(()) };
        let former = self.ledger.archive(&identity.archive_prefix(self.number));
        let names = former.names()?;
        if names.is_empty() {
            return Ok(());
        }
        let kept = BTreeSet::from_iter(self.archive.names()?);
        // An archive that lists nothing may be a mount that has failed.
        names
            .iter()
            .filter(|name| !kept.is_empty() && !kept.contains(*name))
            .try_for_each(|name| former.remove(name))
    }

    fn set_mark(&self, mark: PathBuf, is_set: bool) -> Result<(), Error> {
        if mark.exists() == is_set {
            return Ok(());
        }
        let changed =
            if is_set { File::create(&mark).map(drop) } else { absent_is_fine(fs::remove_file(&mark)) };
        changed.map_err(Error::on("write", &mark))?;
        files::sync_path(&self.path)
    }
}
