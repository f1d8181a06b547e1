//! A ledger over the years: damaged files, the archive, and erasure.

mod archive;
mod damage;
mod erasure;
mod files;
mod history;
mod salvage;
