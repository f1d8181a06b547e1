//! The commands that need no service.

mod deal_and_bot;
mod fixture_commands;
mod limits;
mod real_world_files;
mod scenarios;
mod shipped_fixtures;
mod shrink;
mod trace;
mod verify;
