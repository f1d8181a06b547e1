//! Players' tokens from the studio's own logins. Whatever such a token says, it is only ever a player's.

mod published_keys;

use std::{fs, path::Path, sync::Arc};

use futures_util::future::join_all;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind};
use published_keys::PublishedKeys;
use serde_json::{Map, Value};
use umpire_core::{PlayerId, Refusal, text};
use umpire_economy::Access;

use crate::{
    Error,
    auth::{
        known_tokens::Proof,
        tokens::{check_times, explain, refuse},
    },
    config::{Auth, Issuer},
};

type Claims = Map<String, Value>;

const SHARED_SECRET_ALGORITHMS: [Algorithm; 3] = [Algorithm::HS256, Algorithm::HS384, Algorithm::HS512];
/// RFC 7518, section 3.2. A shorter one can be guessed from any player's token.
const FEWEST_SECRET_BYTES: usize = 32;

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
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    let text = text::decode(&bytes).map_err(|refusal| refusal.detail)?;
    let secret = text.trim().as_bytes();
    if secret.len() < FEWEST_SECRET_BYTES {
        return Err(format!(
            "its secret has {} bytes, so anyone could guess it and sign in as any player: give the login one of at least \
             {FEWEST_SECRET_BYTES}",
            secret.len()
        ));
    }
    DecodingKey::from_secret(secret).map_err(|error| error.to_string())
}

impl Logins {
    /// Published keys are also kept in the `data` folder, so that a restart during a login's outage locks nobody out.
    pub(crate) fn new(auth: &Auth, data: &Path) -> Result<Self, Error> {
        let login = |(issuer, prefix): (&Issuer, String)| {
            let keys =
                match (&issuer.secret_file, &issuer.jwks_url) {
                    (Some(path), _) => Keys::Secret(Arc::new(read_secret(path).map_err(|problem| {
                        Error::Setup(format!("can't use {}: {problem}", path.display()))
                    })?)),
                    (None, url) => {
                        Keys::Published(Arc::new(PublishedKeys::new(url.clone().unwrap_or_default(), data)?))
                    }
                };
            Ok(Login { issuer: issuer.clone(), prefix, keys })
        };
        auth.with_prefixes().into_iter().map(login).collect::<Result<_, _>>().map(Self)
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
    pub(crate) async fn player(
        &self,
        token: &str,
        recorded: &impl AccessRecord,
    ) -> Option<Result<Proof, Refusal>> {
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
            if is_unnamed || issuer.is_some_and(|name| login.issuer.issuer.has(name)) {
                match login.claims(token, &unchecked.header).await {
                    Ok(Some((claims, key))) => match login.check(&claims) {
                        Ok(()) => {
                            let player =
                                recorded.access().await.and_then(|access| login.id_in(&claims, access));
                            return Some(player.map(|player| Proof::new(player, claims.get("exp"), &key)));
                        }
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
}

impl Login {
    fn id_in(&self, claims: &Claims, access: &Access) -> Result<PlayerId, Refusal> {
        let name = self.issuer.player_claim.as_deref().unwrap_or("sub");
        let id = match claims.get(name) {
            Some(Value::String(id)) if !id.is_empty() => format!("{}{id}", self.prefix),
            Some(Value::Number(id)) if id.is_u64() => format!("{}{id}", self.prefix),
            _ => return Err(refuse(&format!("the token has no `{name}` with a player's id"))),
        };
        // An id belongs to the login with the longest prefix that it has, even one that has left the config.
        if access.prefixes.iter().any(|(_, other)| other.len() > self.prefix.len() && id.starts_with(other)) {
            return Err(refuse("the token names a player of another login"));
        }
        id.parse().map_err(|bad: Refusal| refuse(&format!("the token's `{name}` can't be used: {bad}")))
    }

    /// The claims of a token that this login signed and that has not expired, with their key. None, if the signature is wrong.
    async fn claims(
        &self,
        token: &str,
        header: &jsonwebtoken::Header,
    ) -> Result<Option<(Claims, Arc<DecodingKey>)>, Refusal> {
        let key = match (&self.keys, header.alg) {
            (Keys::Secret(key), Algorithm::HS256) => key.clone(),
            (Keys::Published(keys), algorithm) if !SHARED_SECRET_ALGORITHMS.contains(&algorithm) => {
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
            Ok(decoded) => Ok(Some((decoded.claims, key))),
            Err(error) if *error.kind() == ErrorKind::InvalidSignature => Ok(None),
            Err(error) => Err(explain(error.kind())),
        }
    }

    fn check(&self, claims: &Claims) -> Result<(), Refusal> {
        check_times(claims.get("exp"), claims.get("nbf"))?;
        let Some(audience) = &self.issuer.audience else { return Ok(()) };
        let is_audience = |claim: &Value| claim.as_str().is_some_and(|name| audience.has(name));
        // Cognito's access tokens have only a `client_id`, and Clerk's only an `azp`.
        let is_ours = match ["aud", "client_id", "azp"].iter().find_map(|&name| claims.get(name)) {
            Some(Value::Array(all)) => all.iter().any(is_audience),
            Some(one) => is_audience(one),
            // Nakama names no audience either.
            None => matches!(self.keys, Keys::Secret(_)) && !claims.contains_key("iss"),
        };
        if is_ours {
            return Ok(());
        }
        let expected: Vec<_> = audience.all().iter().map(|name| format!("{name:?}")).collect();
        Err(refuse(&format!("the token's `aud` is not {}", expected.join(" or "))))
    }
}

/// The source of the issuers' prefixes that the ledger has recorded. It is asked only once a login's token is found valid.
pub(crate) trait AccessRecord: Sync {
    fn access(&self) -> impl Future<Output = Result<&Access, Refusal>> + Send;
}
