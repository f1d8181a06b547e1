//! A ledger over the years: damaged files, the archive, and erasure.

mod archive;
mod damage;
mod erased_copies;
mod erasure;
mod files;
mod history;
mod missing_files;
mod restoring;
mod s3;
mod salvage;
