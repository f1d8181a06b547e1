//! `umpire ledger`, run as support staff and operators run it.

mod audit;
mod backup;
mod corrections;
mod id_lists;
mod look_ups;
mod manual;
mod mistakes;
mod reaching;
mod scene;
mod text;
mod upkeep;
