//! Signals and the scan, against seeded people and bots.

#[path = "../../examples/calibrate/cast.rs"]
mod cast;
#[path = "../../examples/calibrate/forgeries.rs"]
mod forgeries;
mod rates;
mod scan;
mod signals;
#[path = "../../examples/calibrate/trials.rs"]
mod trials;
