//! Where a ledger's archive is. Its folder remembers that, for the commands that have no config.

mod s3;

use std::{path::PathBuf, sync::Arc};

use reqwest::Url;
use umpire_ledger::{Folder, FolderArchive, Identity, ShardFolder};

use crate::{Error, host::remembered::Remembered};

/// An archive that is shared, or by default, the one in the ledger's own folder.
#[derive(Clone, Default)]
pub struct ArchivePlace(Option<(String, Kind)>);

#[derive(Clone)]
enum Kind {
    Folder(PathBuf),
    S3(s3::Bucket),
}

/// Checks the form of `archive.url`.
pub(crate) fn parse(url: &str) -> Result<Url, String> {
    let is_usable = |url: &Url| match url.scheme() {
        "file" => url.to_file_path().is_ok(),
        "s3" => url.has_host() && url.username().is_empty() && url.password().is_none(),
        _ => false,
    };
    let expected =
        "expected file:///an/absolute/path or s3://bucket/prefix, with credentials in the environment";
    Url::parse(url).ok().filter(is_usable).ok_or_else(|| expected.to_owned())
}

impl ArchivePlace {
    pub(crate) fn at(url: Option<&str>) -> Result<Self, Error> {
        let Some(text) = url else { return Ok(Self::default()) };
        let kind = parse(text).and_then(|url| match url.scheme() {
            "file" => Ok(Kind::Folder(url.to_file_path().unwrap_or_default())),
            _ => s3::Bucket::at(&url).map(Kind::S3),
        });
        Ok(Self(Some((
            text.to_owned(),
            kind.map_err(|problem| Error::Setup(format!("archive.url: {problem}")))?,
        ))))
    }

    /// The archive that a folder was last served with.
    pub fn noted_in(folder: &Folder) -> Result<Self, Error> {
        Self::at(Remembered::ArchiveUrl.read(folder)?.as_deref())
    }

    fn url(&self) -> Option<&str> {
        self.0.as_ref().map(|(url, _)| url.as_str())
    }

    /// Gives a shard its part of this archive.
    pub fn attach(
        &self,
        ledger: &Folder,
        folder: ShardFolder,
        identity: &Identity,
        shard: u16,
    ) -> ShardFolder {
        let prefix = identity.archive_prefix(shard);
        match &self.0 {
            None => folder.with_archive(ledger.archive(&prefix)),
            Some((_, Kind::Folder(path))) => {
                folder.with_archive(Arc::new(FolderArchive { path: path.join(prefix), is_shared: true }))
            }
            Some((_, Kind::S3(bucket))) => folder.with_archive(Arc::new(bucket.under(&prefix))),
        }
    }

    /// Closes a shared archive's folder to everyone but its owner.
    pub(crate) fn make_private(&self, identity: &Identity) -> Result<(), Error> {
        let Some((_, Kind::Folder(root))) = &self.0 else { return Ok(()) };
        // The root may be a mount that belongs to somebody else, so the ledger's folder in it is closed too.
        let shard_0 = root.join(identity.archive_prefix(0));
        Ok(shard_0.ancestors().take(3).try_for_each(umpire_ledger::make_private)?)
    }

    /// Makes this the folder's archive. If it had another, this one must hold all that its shards have sealed.
    pub(crate) fn note_in<'a>(
        &self,
        folder: &Folder,
        shards: impl IntoIterator<Item = &'a ShardFolder>,
    ) -> Result<(), Error> {
        if Remembered::ArchiveUrl.read(folder)?.as_deref() == self.url() {
            return Ok(());
        }
        shards.into_iter().try_for_each(ShardFolder::check_archive)?;
        Remembered::ArchiveUrl.write(folder, self.url().unwrap_or_default())
    }
}
