//! A cluster that looks after itself: shards that move, clocks that are wrong, and NATS with limits.

mod clocks;
mod fair_queues;
mod joining;
mod nats_limits;
mod sharing;
