//! Changes to files and folders that survive a crash whole or not at all.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use crate::Error;

/// Writes a file whole and durably, readable by its owner alone, unless it exists. Of two processes that race,
/// one wins and both then read the same file.
pub fn create_once(path: &Path, contents: &[u8]) -> Result<(), Error> {
    write_through_draft(path, contents, |draft| match draft.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != io::ErrorKind::AlreadyExists => Err(lost.error),
        _ => Ok(()),
    })
}

/// The same, in place of any file that is there.
pub fn replace(path: &Path, contents: &[u8]) -> Result<(), Error> {
    write_through_draft(path, contents, |draft| draft.persist(path).map(drop).map_err(|lost| lost.error))
}

fn write_through_draft(
    path: &Path,
    contents: &[u8],
    persist: impl FnOnce(NamedTempFile) -> io::Result<()>,
) -> Result<(), Error> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || {
        fs::create_dir_all(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(contents)?;
        draft.as_file().sync_all()?;
        persist(draft)
    };
    write().map_err(Error::on("create", path))?;
    [folder].into_iter().chain(folder.parent()).try_for_each(sync_path)
}

/// Closes a folder to everyone but its owner. One that is missing, is somebody else's, or is shared as /tmp is, stays as it is.
pub fn make_private(folder: &Path) -> Result<(), Error> {
    #[cfg(unix)]
    if let Ok(found) = fs::metadata(folder) {
        use std::os::unix::fs::PermissionsExt;
        const OTHERS: u32 = 0o077;
        const STICKY: u32 = 0o1000;
        let mode = found.permissions().mode();
        if mode & OTHERS != 0 && mode & STICKY == 0 {
            match fs::set_permissions(folder, fs::Permissions::from_mode(mode & !OTHERS)) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
                changed => changed.map_err(Error::on("restrict", folder))?,
            }
        }
    }
    Ok(())
}

/// Syncs a file or a folder. One that sled has just removed needs no syncing.
pub(crate) fn sync_path(path: &Path) -> Result<(), Error> {
    absent_is_fine(File::open(path).and_then(|file| file.sync_all())).map_err(Error::on("sync", path))
}

/// What a folder holds. One that doesn't exist holds nothing.
pub(crate) fn list(folder: &Path) -> Result<BTreeSet<PathBuf>, Error> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    absent_is_fine(paths).map_err(Error::on("list", folder))
}

/// Removes a folder, if it exists. Renaming it first means that a crash can't leave half of it in its place.
pub(super) fn remove_folder(path: &Path) -> Result<(), Error> {
    let dropped = path.with_file_name("dropped");
    let remove = || absent_is_fine(fs::remove_dir_all(&dropped)).map_err(Error::on("remove", &dropped));
    remove()?;
    if path.exists() {
        rename(path, &dropped)?;
    }
    remove()
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<(), Error> {
    fs::rename(from, to).map_err(Error::on("rename", from))?;
    [from, to].iter().filter_map(|path| path.parent()).try_for_each(sync_path)
}

/// Copies a folder, and doesn't sync the copy.
pub(super) fn copy_folder(from: &Path, to: &Path) -> Result<(), Error> {
    fs::create_dir_all(to).map_err(Error::on("create", to))?;
    for path in list(from)? {
        let copy = to.join(path.file_name().unwrap_or_default());
        if path.is_dir() {
            copy_folder(&path, &copy)?;
        } else {
            fs::copy(&path, &copy).map_err(Error::on("make a copy of", &path))?;
        }
    }
    Ok(())
}

pub(super) fn absent_is_fine<T: Default>(result: io::Result<T>) -> io::Result<T> {
    result
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}
