//! The one place that says whether a token may do something.

use umpire_api::{Right, Role};
use umpire_core::{Code, Refusal};

use crate::config::Roles;

/// Who may use a route, or a part of one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// It needs no token.
    Open,
    Player,
    /// Any role, whatever its rights.
    AnyToken,
    /// A player, for their own data, or staff who may read.
    Owner,
    /// Any staff. The handler asks for a right, if what is sent needs one.
    Staff,
    Needs(Right),
}

impl Access {
    fn allows(self, role: Role, roles: &Roles) -> bool {
        let may = |right| roles.of(role).is_some_and(|policy| policy.may.contains(&right));
        match self {
            Self::Open | Self::AnyToken => true,
            Self::Player => role == Role::Player,
            Self::Owner => role == Role::Player || may(Right::Read),
            Self::Staff => role != Role::Player,
            Self::Needs(right) => may(right),
        }
    }

    /// The names of the roles that have it.
    pub(super) fn role_names(self, roles: &Roles) -> Vec<&'static str> {
        Role::ALL.iter().filter(|&&role| self.allows(role, roles)).map(|role| role.name()).collect()
    }

    /// `deed` is what a refusal calls it.
    pub(super) fn check(self, role: Role, roles: &Roles, deed: &str) -> Result<(), Refusal> {
        if self.allows(role, roles) {
            return Ok(());
        }
        let names = self.role_names(roles);
        let mut detail = match names.is_empty() {
            true => format!("{deed} is open to no role"),
            false => format!("{deed} needs the role {}, and the token's is {role}", names.join(" or ")),
        };
        if let Self::Needs(right) = self
            && role != Role::Player
        {
            detail += &format!(": the config's `roles.{role}.may` lacks `{right}`");
        }
        Err(Refusal::new(Code::Forbidden, detail))
    }
}
