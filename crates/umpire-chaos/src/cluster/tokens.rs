//! Signs bearer tokens from the keys file, as a studio's own login would.

use std::{fs, path::Path};

use anyhow::Context;
use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};

const LIFE_SECONDS: u64 = 100 * 86_400;

pub(crate) struct Tokens {
    header: Header,
    key: EncodingKey,
}

impl Tokens {
    pub(crate) fn load(keys: &Path) -> anyhow::Result<Self> {
        let keys: Value = serde_json::from_slice(&fs::read(keys)?)?;
        let generation = &keys["generations"][0];
        let secret = generation["token_secret"].as_str().context("the keys file has no token secret")?;
        let header = Header { kid: Some(generation["id"].to_string()), ..Header::default() };
        Ok(Self { header, key: EncodingKey::from_secret(secret.as_bytes())? })
    }

    pub(crate) fn sign(&self, name: &str, role: &str) -> String {
        let expires = get_current_timestamp() + LIFE_SECONDS;
        let claims = json!({"sub": name, "role": role, "aud": "umpire", "exp": expires});
        jsonwebtoken::encode(&self.header, &claims, &self.key).expect("HS256 takes any key")
    }
}
