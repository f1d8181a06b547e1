//! The one place that says whether a token may do something.

use umpire_protocol::{Code, Refusal};

use crate::{Right, Role, config::Roles};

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
    /// The roles that have it.
    pub(super) fn roles(self, roles: &Roles) -> Vec<Role> {
        match self {
            Self::Open | Self::AnyToken => Role::ALL.to_vec(),
            Self::Player => vec![Role::Player],
            Self::Owner => [vec![Role::Player], roles.with(Right::Read)].concat(),
            Self::Staff => vec![Role::Support, Role::Backend, Role::Admin],
            Self::Needs(right) => roles.with(right),
        }
    }

    /// `deed` is what a refusal calls it.
    pub(super) fn check(self, role: Role, roles: &Roles, deed: &str) -> Result<(), Refusal> {
        let allowed = self.roles(roles);
        if allowed.contains(&role) {
            return Ok(());
        }
        let names: Vec<_> = allowed.iter().map(|role| role.name()).collect();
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
