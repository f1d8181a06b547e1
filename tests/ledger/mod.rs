//! `umpire ledger`, run as support staff and operators run it.

mod audit;
mod backup;
mod batches;
mod corrections;
mod finding;
mod harvest;
mod id_lists;
mod look_ups;
mod manual;
mod mistakes;
mod reaching;
mod roles;
mod scene;
mod text;
mod upkeep;
