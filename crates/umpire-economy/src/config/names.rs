//! The names of what a wallet can hold.

use umpire_core::{
    Refusal,
    names::{as_listed, check_listed},
};

use crate::Config;

impl Config {
    /// The names of all that a wallet can hold.
    pub fn currencies(&self) -> Vec<String> {
        let built_in = ["coins", "cash_cents", "xp"].map(str::to_owned);
        built_in
            .iter()
            .chain(self.assets.keys())
            .chain(self.settings.food.values().flatten())
            .cloned()
            .collect()
    }

    /// The proper name of one of those. A misspelt one would find no holders, in silence.
    pub fn holdable(&self, name: &str) -> Result<String, Refusal> {
        let names = self.currencies();
        let name = as_listed(name, names.iter());
        check_listed("currency", name, names.iter()).map(|()| name.to_owned())
    }
}
