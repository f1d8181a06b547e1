//! The HTTP side: checks who is asking and what they sent, stamps the time, and passes it on.

mod body;
mod body_room;
mod config;
mod cors;
mod feed;
mod games;
mod head_timer;
mod health;
mod openapi;
mod play;
mod reply;
mod request;
mod routes;
mod server;
mod staff;
mod state;

pub use openapi::openapi;
pub(crate) use server::{listen, serve};
pub(crate) use state::Gateway;
