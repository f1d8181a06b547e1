//! Finds a food, an asset or a watch in the config's list of them.

use umpire_games::macro_support::same_name;
use umpire_protocol::Refusal;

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
