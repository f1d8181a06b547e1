//! The real storage under a shard: its folder, sled, and plain files.

mod files;
mod folder_archive;
mod log_store;
mod mark_files;
mod shard_folder;
mod sled_store;
mod view_store;

pub use files::{create_once, make_private, replace};
pub(crate) use files::{list, sync_path};
pub use folder_archive::FolderArchive;
pub use shard_folder::ShardFolder;
pub(crate) use shard_folder::{NEW_MARK, REPLICATING, RESTORED};
