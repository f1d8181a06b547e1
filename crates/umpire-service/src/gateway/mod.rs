//! The HTTP side: checks who is asking and what they sent, stamps the time, and passes it on.

mod accepting;
mod access;
mod batches;
mod boards;
mod body;
mod body_budget;
mod config;
mod cors;
mod feed;
mod games;
mod head_timer;
mod health;
mod limits;
mod moves;
pub(crate) mod open_files;
mod openapi;
mod play;
mod reply;
mod reports;
mod request;
mod revocations;
mod routes;
mod server;
mod staff;
mod start;
mod state;
mod team;
mod transfers;

pub use openapi::openapi;
pub use server::listen;
pub(crate) use server::{metrics_router, router, serve};
pub(crate) use state::Gateway;
