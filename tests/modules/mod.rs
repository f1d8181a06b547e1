//! A studio's own games: modules, their publishing, their faults, their economy and the tools for them.

mod assets;
mod built_in;
mod darts;
mod publishing;
mod runaways;
mod scanning;
mod tools;
mod whatif;
