//! Players' tokens from the studio's own logins. Whatever such a token says, it is only ever a player's.

mod published_keys;

use std::{fs, path::Path, sync::Arc};

use futures_util::future::join_all;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind};
use published_keys::PublishedKeys;
use serde_json::{Map, Value};
use umpire_protocol::{PlayerId, Refusal};

use crate::{
    Error,
    auth::{check_times, explain, refuse},
    config::Issuer,
};

type Claims = Map<String, Value>;

#[derive(Default)]
pub(crate) struct Logins(Vec<Login>);

struct Login {
    issuer: Issuer,
    prefix: String,
    keys: Keys,
}

enum Keys {
    Secret(Arc<DecodingKey>),
    Published(Arc<PublishedKeys>),
}

fn read_secret(path: &Path) -> Result<DecodingKey, String> {
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    DecodingKey::from_secret(text.trim().as_bytes()).map_err(|_| "it is empty".to_owned())
}

impl Logins {
    /// Published keys are also kept in the `data` folder, so that a restart during a login's outage locks nobody out.
    pub(crate) fn new(issuers: &[Issuer], data: &Path) -> Result<Self, Error> {
        let login = |(index, issuer): (usize, &Issuer)| {
            let keys =
                match (&issuer.secret_file, &issuer.jwks_url) {
                    (Some(path), _) => Keys::Secret(Arc::new(read_secret(path).map_err(|problem| {
                        Error::Setup(format!("can't use {}: {problem}", path.display()))
                    })?)),
                    (None, url) => {
                        Keys::Published(Arc::new(PublishedKeys::new(url.clone().unwrap_or_default(), data)?))
                    }
                };
            Ok(Login { issuer: issuer.clone(), prefix: issuer.prefix(index), keys })
        };
        issuers.iter().enumerate().map(login).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn keep_keys_fresh(&self) -> impl Future<Output = ()> + use<> {
        let refreshing = self.0.iter().filter_map(|login| match &login.keys {
            Keys::Published(keys) => Some(keys.clone().keep_fresh()),
            Keys::Secret(_) => None,
        });
        let all = join_all(refreshing.collect::<Vec<_>>());
        async { drop(all.await) }
    }

    /// The player whose token this is. None, if there are no logins that it could be from.
    pub(crate) async fn player(&self, token: &str) -> Option<Result<PlayerId, Refusal>> {
        if self.0.is_empty() {
            return None;
        }
        // Nothing that is read here is trusted: it only picks the keys to try.
        let unchecked = jsonwebtoken::dangerous::insecure_decode::<Claims>(token).ok()?;
        let issuer = unchecked.claims.get("iss").and_then(Value::as_str);
        let is_shared_secret = unchecked.header.alg == Algorithm::HS256;
        let mut refusal =
            (!is_shared_secret).then(|| refuse("the token's `iss` is none of this service's `auth.issuers`"));
        for login in &self.0 {
            // Nakama names no issuer.
            let is_unnamed = issuer.is_none() && is_shared_secret && matches!(login.keys, Keys::Secret(_));
            if is_unnamed || issuer == Some(&login.issuer.issuer) {
                match login.claims(token, &unchecked.header).await {
                    Ok(Some(claims)) => match login.check(&claims) {
                        Ok(()) => return Some(self.id_in(login, &claims)),
                        Err(wrong) => refusal = Some(wrong),
                    },
                    // It may be one of the service's own, which has been refused for a reason of its own.
                    Ok(None) if is_unnamed && unchecked.claims.contains_key("role") => {}
                    Ok(None) => refusal = Some(explain(&ErrorKind::InvalidSignature)),
                    Err(other) => refusal = Some(other),
                }
            }
        }
        refusal.map(Err)
    }

    fn id_in(&self, login: &Login, claims: &Claims) -> Result<PlayerId, Refusal> {
        let name = login.issuer.player_claim.as_deref().unwrap_or("sub");
        let id = match claims.get(name) {
            Some(Value::String(id)) if !id.is_empty() => format!("{}{id}", login.prefix),
            Some(Value::Number(id)) if id.is_u64() => format!("{}{id}", login.prefix),
            _ => return Err(refuse(&format!("the token has no `{name}` with a player's id"))),
        };
        // An id belongs to the login with the longest prefix that it has.
        if self.0.iter().any(|other| other.prefix.len() > login.prefix.len() && id.starts_with(&other.prefix))
        {
            return Err(refuse("the token names a player of another login"));
        }
        id.parse().map_err(|bad: Refusal| refuse(&format!("the token's `{name}` can't be used: {bad}")))
    }
}

impl Login {
    /// The claims of a token that this login signed and that has not expired. None, if the signature is wrong.
    async fn claims(&self, token: &str, header: &jsonwebtoken::Header) -> Result<Option<Claims>, Refusal> {
        let key = match (&self.keys, header.alg) {
            (Keys::Secret(key), Algorithm::HS256) => key.clone(),
            (Keys::Published(keys), Algorithm::RS256 | Algorithm::ES256 | Algorithm::EdDSA) => {
                keys.find(header.kid.as_deref()).await?
            }
            (_, other) => {
                return Err(refuse(&format!(
                    "the token is signed with {other:?}, which its issuer may not use"
                )));
            }
        };
        let mut rules = Validation::new(header.alg);
        rules.leeway = 0;
        rules.validate_aud = false;
        match jsonwebtoken::decode(token, &key, &rules) {
            Ok(decoded) => Ok(Some(decoded.claims)),
            Err(error) if *error.kind() == ErrorKind::InvalidSignature => Ok(None),
            Err(error) => Err(explain(error.kind())),
        }
    }

    fn check(&self, claims: &Claims) -> Result<(), Refusal> {
        check_times(claims.get("exp"), claims.get("nbf"))?;
        let Some(audience) = self.issuer.audience.as_deref() else { return Ok(()) };
        // Cognito's access tokens have only a `client_id`.
        let is_ours = match claims.get("aud").or(claims.get("client_id")) {
            Some(Value::Array(all)) => all.iter().any(|one| one == audience),
            Some(one) => one == audience,
            // Nakama names no audience either.
            None => matches!(self.keys, Keys::Secret(_)) && !claims.contains_key("iss"),
        };
        if is_ours { Ok(()) } else { Err(refuse(&format!("the token's `aud` is not {audience:?}"))) }
    }
}
