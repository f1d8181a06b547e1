//! What a ledger records of its config's logins and roles, so that a later config can't change them by accident.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Facts about who may be let in. A ledger only ever adds to them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Access {
    /// Each issuer's name, with what its players' ids begin with.
    pub prefixes: Vec<(String, String)>,
    /// Whether a config has set the rights or the limits of staff.
    pub has_roles: bool,
}

impl Access {
    /// Takes in more facts.
    pub fn add(&mut self, more: Self) {
        self.prefixes.extend(more.prefixes);
        self.prefixes.sort();
        self.prefixes.dedup();
        self.has_roles |= more.has_roles;
    }

    /// Checks that a config would leave every recorded issuer's players as its own.
    pub fn check_prefixes(&self, config: &Self) -> Result<(), String> {
        for pair @ (issuer, prefix) in config.prefixes.iter().filter(|pair| !self.prefixes.contains(pair)) {
            if let Some((_, recorded)) = self.prefixes.iter().find(|(name, _)| name == issuer) {
                return Err(format!(
                    "the players of the issuer {issuer:?} have the prefix {recorded:?} in this ledger, and the config would \
                     change it to {prefix:?}: give it player_prefix = {recorded:?}"
                ));
            }
            // A config lets two names share a prefix only if they are names of one issuer.
            let mut owners = self.prefixes.iter().filter(|(_, recorded)| *recorded == pair.1);
            if let Some((owner, _)) = owners.clone().next()
                && !owners.any(|owner| config.prefixes.contains(owner))
            {
                return Err(format!(
                    "the prefix {prefix:?} belongs to the players of {owner:?}, so {issuer:?} needs another player_prefix. \
                     If it is the same login under a new name, list both in `issuer`"
                ));
            }
        }
        Ok(())
    }
}
