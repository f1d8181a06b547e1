//! What each role of staff may do, and how much it may give.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_api::{self, Policy, Right, Role};
use umpire_core::names::same_name;
use umpire_economy::Config;

use super::Fault;

/// The policy of each role of staff.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    pub support: Policy,
    pub backend: Policy,
    pub admin: Policy,
}

impl Default for Roles {
    fn default() -> Self {
        use Right::{
            Accept, Audit, Download, Feed, Grant, Name, Note, Read, Refund, Reports, Review, Save, Spend,
        };
        let policy = |may: Vec<Right>| Policy { may, ..Policy::default() };
        Self {
            support: policy(vec![Read, Reports, Audit, Refund, Accept, Review, Note, Save]),
            backend: policy(vec![Read, Reports, Download, Feed, Audit, Grant, Spend, Name]),
            admin: policy(Right::ALL.to_vec()),
        }
    }
}

impl Roles {
    fn all(&self) -> [(Role, &Policy); 3] {
        [(Role::Support, &self.support), (Role::Backend, &self.backend), (Role::Admin, &self.admin)]
    }

    /// None for a player.
    pub(crate) fn of(&self, role: Role) -> Option<&Policy> {
        self.all().into_iter().find(|&(other, _)| other == role).map(|(_, policy)| policy)
    }

    /// An unknown name is no error, because an asset may be applied while serving.
    pub(super) fn warnings(&self, economy: &Config) -> Vec<Fault> {
        let known =
            || umpire_api::LIMITED_AMOUNTS.into_iter().chain(economy.assets.keys().map(String::as_str));
        let mut warnings = Vec::new();
        for (role, policy) in self.all() {
            for (table, limits) in policy.tables() {
                for name in limits.keys().filter(|name| !known().any(|known| same_name(name, known))) {
                    let problem = format!(
                        "this is no asset in this file, nor one of {}",
                        umpire_api::LIMITED_AMOUNTS.join(", ")
                    );
                    warnings.push((format!("roles.{role}.{table}.{name}"), problem));
                }
            }
        }
        warnings
    }
}
