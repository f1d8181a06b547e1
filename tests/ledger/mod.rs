//! `umpire ledger`, run as support staff and operators run it.

mod audit;
mod backup;
mod batches;
mod corrections;
mod finding;
mod grants_files;
mod harvest;
mod id_lists;
mod look_ups;
mod manual;
mod mistakes;
mod reaching;
mod repeats;
mod roles;
mod scene;
mod text;
mod upkeep;
