//! Finds a food, an asset or a watch in the config's list of them.

use umpire_core::Refusal;
use umpire_games::macro_support::same_name;

use crate::Config;

impl Config {
    /// The names of all that a wallet can hold.
    pub fn currencies(&self) -> Vec<String> {
        let built_in = ["coins", "cash_cents", "xp"].map(str::to_owned);
        built_in.iter().chain(self.assets.keys()).chain(self.food.values().flatten()).cloned().collect()
    }

    /// The proper name of one of those. A misspelt one would find no holders, in silence.
    pub fn holdable(&self, name: &str) -> Result<String, Refusal> {
        let names = self.currencies();
        let name = as_listed(name, names.iter());
        check_listed("currency", name, names.iter()).map(|()| name.to_owned())
    }
}

/// A name as the config spells it, whatever its separators. One that the config lacks is left as it is.
pub(crate) fn as_listed<'a>(name: &'a str, mut listed: impl Iterator<Item = &'a String> + Clone) -> &'a str {
    let exact = listed.clone().find(|listed| *listed == name);
    exact.or_else(|| listed.find(|listed| same_name(name, listed))).map_or(name, String::as_str)
}

/// Checks a name against the config's catalogue.
pub(crate) fn check_listed<'a>(
    what: &str,
    name: &str,
    catalogue: impl Iterator<Item = &'a String> + Clone,
) -> Result<(), Refusal> {
    if catalogue.clone().any(|listed| listed == name) {
        return Ok(());
    }
    let name: String = name.chars().take(64).collect();
    let listed: Vec<_> = catalogue.map(String::as_str).collect();
    Err(Refusal::malformed(match listed.is_empty() {
        true => format!("unknown {what} {name:?}: the config has none"),
        false => format!("unknown {what} {name:?}: expected one of {}", listed.join(", ")),
    }))
}
