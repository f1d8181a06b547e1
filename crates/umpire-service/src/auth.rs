//! Bearer tokens: HS256 JWTs, which the studio's own login may sign.

use std::{sync::LazyLock, time::Duration};

use jsonwebtoken::{Algorithm, EncodingKey, Header, Validation, errors::ErrorKind};
use serde::{Deserialize, Serialize};
use umpire_protocol::{Code, PlayerId, Refusal};

use crate::{KeyFile, keys::Keyring, system::now};

const AUDIENCE: &str = "umpire";

umpire_games::named_enum!(
    /// What a token's bearer may do.
    #[non_exhaustive]
    Role as "role" {
        /// Plays, and reads their own data.
        Player = "player",
        /// Reads, refunds, accepts and reviews.
        Support = "support",
        /// Reads, grants and spends.
        Backend = "backend",
        /// Does all that staff can.
        Admin = "admin",
    }
);

#[derive(Serialize)]
struct Claims<'a> {
    sub: &'a PlayerId,
    role: Role,
    aud: &'a str,
    exp: u64,
}

/// Who a request is from.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Caller {
    /// A player's id, or the name of a member of staff, which is held to the same rules.
    pub(crate) sub: PlayerId,
    pub(crate) role: Role,
}

impl KeyFile {
    /// A token for a player's id or a staff name, signed by the active generation.
    pub fn token(&self, sub: &PlayerId, role: Role, life: Duration) -> String {
        let generation = self.signing();
        let header = Header { kid: Some(generation.id.to_string()), ..Header::new(Algorithm::HS256) };
        let claims = Claims {
            sub,
            role,
            aud: AUDIENCE,
            exp: (now().unsigned_abs() / 1_000).saturating_add(life.as_secs()),
        };
        jsonwebtoken::encode(&header, &claims, &EncodingKey::from_secret(generation.token_secret.as_bytes()))
            .expect("HS256 takes any key, and the claims are plain data")
    }
}

static RULES: LazyLock<Validation> = LazyLock::new(|| {
    let mut rules = Validation::new(Algorithm::HS256);
    rules.set_audience(&[AUDIENCE]);
    rules.set_required_spec_claims(&["exp", "aud", "sub"]);
    (rules.leeway, rules.validate_nbf) = (0, true);
    rules
});

impl Caller {
    /// Checks the value of an `Authorization` header.
    pub(crate) fn from_header(header: Option<&[u8]>, keyring: &Keyring) -> Result<Self, Refusal> {
        let refuse = |detail: &str| Refusal::new(Code::Unauthorized, detail);
        let token = header
            .and_then(|header| str::from_utf8(header).ok()?.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.trim())
            .ok_or_else(|| refuse("the request has no `Authorization: Bearer` token"))?;
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| refuse("the token is not a JWT signed with HS256, with a string as its `kid`"))?;
        let id = header.kid.and_then(|kid| kid.parse().ok()).unwrap_or(0);
        let keys = keyring.with_generation(id);
        let key =
            keys.token_key(id).ok_or_else(|| refuse("the token's `kid` names no key of this service"))?;
        jsonwebtoken::decode(token, key, &RULES).map(|token| token.claims).map_err(|error| {
            match error.kind() {
                ErrorKind::ExpiredSignature => refuse("the token has expired"),
                ErrorKind::ImmatureSignature => refuse("the token is not valid yet"),
                ErrorKind::InvalidAudience => refuse("the token's `aud` is not \"umpire\""),
                ErrorKind::InvalidAlgorithm => refuse("the token is not signed with HS256"),
                ErrorKind::MissingRequiredClaim(claim) => refuse(&format!("the token has no `{claim}`")),
                ErrorKind::Json(cause) => refuse(&format!("the token's claims are wrong: {cause}")),
                _ => refuse("the token's signature is wrong"),
            }
        })
    }

    /// Checks that this is staff, or that `owner` is this player.
    pub(crate) fn may_reach(&self, owner: &PlayerId) -> Result<(), Refusal> {
        if self.role == Role::Player && self.sub != *owner {
            return Err(Refusal::new(Code::Forbidden, "that belongs to another player"));
        }
        Ok(())
    }
}
