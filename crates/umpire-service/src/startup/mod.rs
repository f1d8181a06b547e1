//! Puts a process together from the other parts.

pub(crate) mod file_economy;
pub(crate) mod service;
pub(crate) mod set_up;
