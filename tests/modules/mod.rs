//! A studio's own games: modules, their publishing, their faults, their economy and the tools for them.

mod assets;
mod built_in;
mod darts;
mod long_games;
mod online_inputs;
mod programs;
mod publishing;
mod queueing;
mod runaways;
mod runners;
mod saves;
mod scanning;
mod seeing;
mod tools;
mod vault;
mod whatif;
