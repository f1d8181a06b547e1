//! Whole-system tests: the real `umpire` binary, with real sled and a real `nats-server`.

mod backend;
mod boards;
mod cluster;
mod commands;
mod harness;
mod ledger;
mod modules;
mod released;
mod service;
mod storage;
