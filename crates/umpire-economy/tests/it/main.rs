//! The economy's rules, each as given, when, then.

mod config;
mod correcting;
mod own_games;
mod paying;
mod starting;
mod story;
mod transfers;
mod unlocking;
mod wind;
