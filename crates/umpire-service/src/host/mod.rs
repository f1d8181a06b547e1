//! What a process has of its machine: the clock, threads, metrics, small files in the data folder, and the archive.

pub(crate) mod archive;
pub(crate) mod idle_threads;
pub(crate) mod metrics;
pub(crate) mod remembered;
pub(crate) mod running;
pub(crate) mod system;
