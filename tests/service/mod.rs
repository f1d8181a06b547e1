//! The running service, over HTTP.

mod durability;
