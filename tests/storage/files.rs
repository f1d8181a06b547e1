//! Looks at a ledger's files, as a person with `find` and `grep` would.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// Every file under a folder, by its path from there.
pub(super) type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(super) fn read_all(folder: &Path) -> Files {
    let mut files = Files::new();
    let mut waiting = vec![folder.to_owned()];
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if let Ok(bytes) = fs::read(&path) {
            files.insert(path.strip_prefix(folder).unwrap().to_owned(), bytes);
        }
    }
    files
}

pub(super) fn remove(folder: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
}

/// Makes the folder hold exactly these files.
pub(super) fn write_all(folder: &Path, files: &Files) {
    remove(folder);
    fs::create_dir_all(folder).unwrap();
    for (path, bytes) in files {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), bytes).unwrap();
    }
}

pub(super) fn position(bytes: &[u8], text: impl AsRef<[u8]>) -> Option<usize> {
    memchr::memmem::find(bytes, text.as_ref())
}

/// The files that hold this text, plainly, in hex or compressed.
pub(super) fn holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds = |bytes: &[u8]| position(bytes, text).or(position(bytes, hex::encode(text))).is_some();
    let decompress = |frame: &[u8]| {
        let mut plain = Vec::new();
        // The magic number may be there by chance.
        let _ = std::io::copy(&mut zstd::Decoder::new(frame).unwrap().single_frame(), &mut plain);
        plain
    };
    let found = read_all(folder).into_iter().filter(|(_, bytes)| {
        holds(bytes)
            || memchr::memmem::find_iter(bytes, &ZSTD_MAGIC).any(|at| holds(&decompress(&bytes[at..])))
    });
    found.map(|(path, _)| path).collect()
}
