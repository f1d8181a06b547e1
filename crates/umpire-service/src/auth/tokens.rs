//! Bearer tokens: HS256 JWTs, which the studio's own login may sign.

use std::{ops::Range, sync::LazyLock, time::Duration};

use jsonwebtoken::{Algorithm, EncodingKey, Header, Validation, errors::ErrorKind};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use umpire_api::Role;
use umpire_core::{Code, Instant, LAST_INSTANT, PlayerId, Refusal};

use crate::{
    KeyFile,
    auth::{
        keys::Keyring,
        known_tokens::{KnownTokens, Proof},
        logins::{AccessRecord, Logins},
    },
    host::system::now,
};

const AUDIENCE: &str = "umpire";
/// How far ahead of ours a login's clock may be.
const CLOCK_LEEWAY_SECONDS: f64 = 60.0;
/// Unix seconds from 2001 to 2128.
const LIKELY_SECONDS: Range<f64> = 1e9..5e9;

#[derive(Serialize)]
struct Claims<'a> {
    sub: &'a PlayerId,
    role: Role,
    aud: &'a str,
    exp: u64,
    /// For staff. It has a fraction, so that a token which is made just after a revocation is good.
    #[serde(skip_serializing_if = "Option::is_none")]
    iat: Option<f64>,
}

/// The claims that we read. A time is Unix seconds, and may have a fraction.
#[derive(Deserialize)]
struct GivenClaims {
    sub: PlayerId,
    role: Role,
    /// The library checks that it is there, and not past.
    exp: Option<Value>,
    nbf: Option<Value>,
    iat: Option<Value>,
}

/// Who a request is from.
#[derive(Debug, Clone)]
pub(crate) struct Caller {
    /// A player's id, or the name of a member of staff, which is held to the same rules.
    pub(crate) sub: PlayerId,
    pub(crate) role: Role,
    /// Only staff's counts. It is 0 if the token doesn't say, or says what can't be true.
    pub(crate) issued_at: Instant,
}

impl KeyFile {
    /// A token for a player's id or a staff name, signed by the active generation.
    pub fn token(&self, sub: &PlayerId, role: Role, life: Duration) -> String {
        let generation = self.signing();
        let header = Header { kid: Some(generation.id.to_string()), ..Header::new(Algorithm::HS256) };
        let exp = (now().unsigned_abs() / 1_000).saturating_add(life.as_secs());
        let exp = exp.min(LAST_INSTANT.unsigned_abs() / 1_000);
        let iat = (role != Role::Player).then(|| now() as f64 / 1e3);
        let claims = Claims { sub, role, aud: AUDIENCE, exp, iat };
        EncodingKey::from_secret(generation.token_secret.as_bytes())
            .and_then(|key| jsonwebtoken::encode(&header, &claims, &key))
            .expect("a keys file has no empty secret, and the claims are plain data")
    }
}

static RULES: LazyLock<Validation> = LazyLock::new(|| {
    let mut rules = Validation::new(Algorithm::HS256);
    rules.set_audience(&[AUDIENCE]);
    rules.set_required_spec_claims(&["exp", "aud", "sub"]);
    // The library has one leeway for both ends of a token's life, so we check `nbf` ourselves.
    rules.leeway = 0;
    rules
});

impl Caller {
    /// Checks the value of an `Authorization` header.
    pub(crate) async fn from_header(
        header: Option<&[u8]>,
        known: &KnownTokens,
        keyring: &Keyring,
        logins: &Logins,
        recorded: &impl AccessRecord,
    ) -> Result<Self, Refusal> {
        let token = header
            .and_then(|header| str::from_utf8(header).ok()?.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.trim())
            .ok_or_else(|| refuse("the request has no `Authorization: Bearer` token"))?;
        if let Some(player) = known.player(token) {
            return Ok(Self::player(player));
        }
        let (caller, proof) = match Self::from_own_token(token, keyring) {
            Ok(checked) => checked,
            Err(refusal) => {
                let proof = Box::pin(logins.player(token, recorded)).await.unwrap_or(Err(refusal))?;
                (Self::player(proof.player.clone()), proof)
            }
        };
        if caller.role == Role::Player {
            known.add(token, proof);
        }
        Ok(caller)
    }

    fn player(sub: PlayerId) -> Self {
        Self { sub, role: Role::Player, issued_at: 0 }
    }

    fn from_own_token(token: &str, keyring: &Keyring) -> Result<(Self, Proof), Refusal> {
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| refuse("the token is not a JWT signed with HS256, with a string as its `kid`"))?;
        if header.alg != Algorithm::HS256 {
            return Err(refuse(&format!(
                "the token is signed with {:?}, and only HS256 is accepted",
                header.alg
            )));
        }
        let id = header.kid.and_then(|kid| kid.parse().ok()).unwrap_or(0);
        let keys = keyring.with_generation(id);
        let key =
            keys.token_key(id).ok_or_else(|| refuse("the token's `kid` names no key of this service"))?;
        let decoded = jsonwebtoken::decode::<GivenClaims>(token, key, &RULES);
        let claims = decoded.map_err(|error| explain(error.kind()))?.claims;
        check_times(claims.exp.as_ref(), claims.nbf.as_ref())?;
        let iat = claims.iat.as_ref().and_then(Value::as_f64);
        let iat = iat.filter(|&iat| iat <= now() as f64 / 1e3 + CLOCK_LEEWAY_SECONDS);
        let issued_at = iat.map_or(0, |seconds| (seconds * 1e3).round() as Instant);
        let proof = Proof::new(claims.sub.clone(), claims.exp.as_ref(), key);
        Ok((Self { sub: claims.sub, role: claims.role, issued_at }, proof))
    }

    /// Checks that this is staff, or that `owner` is this player.
    pub(crate) fn may_reach(&self, owner: &PlayerId) -> Result<(), Refusal> {
        if self.role == Role::Player && self.sub != *owner {
            return Err(Refusal::new(Code::Forbidden, "that belongs to another player"));
        }
        Ok(())
    }
}

pub(crate) fn check_times(exp: Option<&Value>, nbf: Option<&Value>) -> Result<(), Refusal> {
    seconds("exp", exp)?;
    if seconds("nbf", nbf)?.is_some_and(|start| start > now() as f64 / 1e3 + CLOCK_LEEWAY_SECONDS) {
        return Err(refuse("the token is not valid yet: its `nbf` is more than 60 s ahead"));
    }
    Ok(())
}

fn seconds(name: &str, claim: Option<&Value>) -> Result<Option<f64>, Refusal> {
    let problem = match claim.map(Value::as_f64) {
        None => return Ok(None),
        Some(Some(time)) if is_in_finer_unit(time) => "looks like milliseconds, or a finer unit",
        Some(Some(seconds)) => return Ok(Some(seconds)),
        Some(None) => "is not a number",
    };
    Err(refuse(&format!("the token's `{name}` must be Unix seconds, and this {problem}")))
}

/// Other huge times are left alone, because logins use the largest integer to mean "never".
fn is_in_finer_unit(time: f64) -> bool {
    [1e3, 1e6, 1e9].iter().any(|per_second| LIKELY_SECONDS.contains(&(time / per_second)))
}

pub(crate) fn refuse(detail: &str) -> Refusal {
    Refusal::new(Code::Unauthorized, detail)
}

pub(crate) fn explain(error: &ErrorKind) -> Refusal {
    match error {
        ErrorKind::InvalidSignature | ErrorKind::Base64(_) => refuse("the token's signature is wrong"),
        ErrorKind::ExpiredSignature => refuse("the token has expired"),
        ErrorKind::InvalidAudience => refuse("the token's `aud` is not \"umpire\""),
        ErrorKind::MissingRequiredClaim(claim) => refuse(&format!("the token has no `{claim}`")),
        ErrorKind::Json(cause) => refuse(&format!("the token's claims are wrong: {cause}")),
        other => refuse(&format!("the token can't be used: {other:?}")),
    }
}
