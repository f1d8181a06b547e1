//! `umpire ledger`, run as support staff and operators run it.

mod audit;
mod backup;
mod corrections;
mod look_ups;
mod manual;
mod reaching;
mod scene;
mod text;
mod upkeep;
