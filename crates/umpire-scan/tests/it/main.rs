//! Signals and the scan, against seeded people and bots.

#[path = "../../examples/calibrate/cast.rs"]
mod cast;
#[path = "../../examples/calibrate/forgeries.rs"]
mod forgeries;
#[path = "../../examples/calibrate/own_game.rs"]
mod own_game;
#[path = "../../examples/calibrate/paces.rs"]
mod paces;
mod rates;
mod scan;
mod signals;
#[path = "../../examples/calibrate/trials.rs"]
mod trials;
mod watch;
