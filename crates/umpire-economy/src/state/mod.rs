//! What events add up to.

pub(crate) mod account;
pub(crate) mod achievements;
pub(crate) mod amounts;
pub(crate) mod clock;
pub(crate) mod entry;
pub(crate) mod player;
pub(crate) mod receipt;
pub(crate) mod standing;
