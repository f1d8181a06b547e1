//! The running service, over HTTP.

mod access;
mod bad_input;
#[cfg(target_os = "linux")]
mod balancer;
mod bundles;
mod busy_players;
mod config;
mod connections;
mod cors;
mod demo;
#[cfg(target_os = "linux")]
mod disk;
mod durability;
mod field_cases;
mod fourth_game;
mod idempotency;
mod keys;
#[cfg(target_os = "linux")]
mod later_release;
mod limits;
mod logins;
mod monitoring;
mod nats_security;
mod openapi;
mod player_ids;
mod privacy;
mod process_limits;
mod queue;
mod real_clients;
mod replication;
mod sandbox;
mod schemas;
mod tokens;
mod wind;
