//! The keys that a login publishes, as a JSON Web Key Set.

use std::{
    fs,
    num::NonZeroU32,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use governor::{DefaultDirectRateLimiter, Quota};
use jsonwebtoken::{DecodingKey, jwk::Jwk};
use serde::Deserialize;
use umpire_core::Refusal;

use crate::{Error, auth::tokens::refuse, host::system::lock};

/// So a key that the login withdraws stops working within this time.
const REFRESH_EVERY: Duration = Duration::from_secs(300);
/// Tokens with an unknown `kid` may cause a few fetches at once, and then one in this time.
const ONE_FETCH_IN: Duration = Duration::from_secs(5);
const FETCHES_AT_ONCE: NonZeroU32 = NonZeroU32::new(3).unwrap();
const TIMEOUT: Duration = Duration::from_secs(3);
/// Some firewalls refuse a request that has none.
const USER_AGENT: &str = concat!("umpire/", env!("CARGO_PKG_VERSION"));
const MOST_BYTES: usize = 1 << 20;

type Key = (Option<String>, Arc<DecodingKey>);

pub(super) struct PublishedKeys {
    url: String,
    /// Where the last set is kept.
    file: PathBuf,
    client: reqwest::Client,
    keys: Mutex<Vec<Key>>,
    /// Held during a fetch. It says why the last one failed, if it did.
    failure: tokio::sync::Mutex<Option<String>>,
    fetches: DefaultDirectRateLimiter,
}

/// The signing keys of a set. One that can't be read is logged, and passed over.
fn parse(bytes: &[u8]) -> Result<Vec<Key>, String> {
    #[derive(Deserialize)]
    struct Set {
        keys: Vec<serde_json::Value>,
    }

    let set: Set = serde_json::from_slice(bytes).map_err(|error| format!("it is not a key set: {error}"))?;
    let mut keys = Vec::new();
    for key in set.keys.iter().filter(|key| key["use"] != "enc") {
        let jwk = Jwk::deserialize(key).map_err(|error| error.to_string());
        match jwk.and_then(|jwk| Ok((DecodingKey::from_jwk(&jwk).map_err(|error| error.to_string())?, jwk))) {
            Ok((key, jwk)) => keys.push((jwk.common.key_id, Arc::new(key))),
            Err(problem) => tracing::warn!(kid = %key["kid"], problem, "one of a login's keys can't be read"),
        }
    }
    Ok(keys)
}

impl PublishedKeys {
    pub(super) fn new(url: String, data: &Path) -> Result<Self, Error> {
        umpire_api::install_tls();
        let client = reqwest::Client::builder()
            .user_agent(USER_AGENT)
            .timeout(TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .build();
        let client = client.map_err(|error| Error::Setup(format!("can't fetch {url}: {error}")))?;
        let file = data.join(format!("login-keys/{:.16}.json", blake3::hash(url.as_bytes()).to_hex()));
        let kept = fs::read(&file).ok().and_then(|bytes| parse(&bytes).ok());
        let quota = Quota::with_period(ONE_FETCH_IN).expect("it is not zero").allow_burst(FETCHES_AT_ONCE);
        let fetches = DefaultDirectRateLimiter::direct(quota);
        Ok(Self {
            url,
            file,
            client,
            keys: Mutex::new(kept.unwrap_or_default()),
            failure: Default::default(),
            fetches,
        })
    }

    /// A token may leave out its `kid` if the login has only one key.
    fn known(&self, kid: Option<&str>) -> Option<Arc<DecodingKey>> {
        let keys = lock(&self.keys);
        let found = keys.iter().find(|(id, _)| id.as_deref() == kid || kid.is_none() && keys.len() == 1);
        found.map(|(_, key)| key.clone())
    }

    /// The key with this id. If it is unknown the login may have rotated its keys, so they are fetched again.
    pub(super) async fn find(&self, kid: Option<&str>) -> Result<Arc<DecodingKey>, Refusal> {
        if let Some(key) = self.known(kid) {
            return Ok(key);
        }
        let mut failure = self.failure.lock().await;
        if self.known(kid).is_none() && self.fetches.check().is_ok() {
            *failure = self.refresh().await;
        }
        self.known(kid).ok_or_else(|| match *failure {
            Some(_) => {
                Refusal::unavailable("the token's key is unknown, and its issuer's keys can't be fetched")
            }
            None => refuse("the token's `kid` names no key of its issuer"),
        })
    }

    pub(super) async fn keep_fresh(self: Arc<Self>) {
        loop {
            let mut failure = self.failure.lock().await;
            *failure = self.refresh().await;
            drop(failure);
            tokio::time::sleep(REFRESH_EVERY).await;
        }
    }

    /// Replaces the keys, or keeps them if the set can't be fetched. Returns what was wrong.
    async fn refresh(&self) -> Option<String> {
        match self.fetch().await.and_then(|bytes| Ok((parse(&bytes)?, bytes))) {
            Ok((keys, bytes)) => {
                let problem = keys.is_empty().then(|| "it has no signing key that can be read".to_owned());
                if problem.is_some() {
                    tracing::error!(
                        url = self.url,
                        problem,
                        "a login's key set is of no use, so its players can't sign in"
                    );
                }
                *lock(&self.keys) = keys;
                let file = self.file.clone();
                if let Ok(Err(error)) =
                    tokio::task::spawn_blocking(move || umpire_ledger::replace(&file, &bytes)).await
                {
                    tracing::warn!(%error, "a login's keys won't outlast a restart");
                }
                problem
            }
            Err(problem) => {
                tracing::warn!(
                    url = self.url,
                    problem,
                    "a login's keys can't be fetched, so the last ones are kept"
                );
                Some(problem)
            }
        }
    }

    async fn fetch(&self) -> Result<Vec<u8>, String> {
        let sent = self.client.get(&self.url).send().await.and_then(reqwest::Response::error_for_status);
        let mut response = sent.map_err(|error| error.to_string())?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| error.to_string())? {
            bytes.extend(chunk);
            if bytes.len() > MOST_BYTES {
                return Err("it has over 1 MiB".to_owned());
            }
        }
        Ok(bytes)
    }
}
