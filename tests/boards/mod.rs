//! Leaderboards and challenges: ranks, periods, prizes, and what players may see.

mod challenges;
mod periods;
mod prizes;
mod race;
mod ranks;
mod seeing;
