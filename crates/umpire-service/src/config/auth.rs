//! The config's list of logins.

use std::path::PathBuf;

use reqwest::Url;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Fault;

/// Each is compared with every other, and is recorded in the ledger.
const MOST_NAMES: usize = 100;
const MOST_NAME_BYTES: usize = 1_024;

/// The logins whose tokens are accepted, as players' only.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Auth {
    pub issuers: Vec<Issuer>,
}

/// One login.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Issuer {
    /// Its tokens' `iss`, in each spelling that it has.
    pub issuer: Names,
    /// Its tokens' `aud`, or each that they may have. It is needed with `jwks_url`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audience: Option<Names>,
    /// Where it publishes its keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jwks_url: Option<String>,
    /// Or else, a file with the secret that it signs with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_file: Option<PathBuf>,
    /// The claim that holds the player's id. By default, `sub`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player_claim: Option<String>,
    /// What its players' ids begin with here. By default, nothing for the first issuer, and for any other its name and `|`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player_prefix: Option<String>,
}

/// One name, or several.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text, or a list of it")]
pub enum Names {
    One(String),
    Many(Vec<String>),
}

impl Names {
    pub(crate) fn all(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.all().iter().any(|own| own == name)
    }

    fn is_usable(&self) -> bool {
        !self.all().is_empty() && self.all().iter().all(|name| (1..=MOST_NAME_BYTES).contains(&name.len()))
    }
}

impl Issuer {
    fn is_same_login_as(&self, other: &Self) -> bool {
        self.issuer.all().iter().any(|name| other.issuer.has(name))
    }

    fn problem(&self) -> Option<&'static str> {
        let is_safe = |url: Url| {
            let is_local = matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
            url.scheme() == "https" || url.scheme() == "http" && is_local
        };
        match (&self.jwks_url, &self.secret_file) {
            _ if !self.issuer.is_usable() => Some("`issuer` is empty, or has over 1,024 bytes"),
            _ if self.audience.as_ref().is_some_and(|audience| !audience.is_usable()) => {
                Some("`audience` is empty, or has over 1,024 bytes")
            }
            _ if self.player_prefix.as_ref().is_some_and(|prefix| prefix.len() > MOST_NAME_BYTES) => {
                Some("`player_prefix` is longer than any id")
            }
            (None, None) | (Some(_), Some(_)) => Some("give one of `jwks_url` and `secret_file`"),
            (Some(url), _) if !Url::parse(url).is_ok_and(is_safe) => {
                Some("`jwks_url` must be https, or http on loopback")
            }
            (Some(_), _) if self.audience.is_none() => {
                Some("`audience` is missing, so another app's tokens would pass")
            }
            _ => None,
        }
    }
}

impl Auth {
    /// Each entry, with what its players' ids begin with. Entries for one issuer share the first one's prefix.
    pub(crate) fn with_prefixes(&self) -> Vec<(&Issuer, String)> {
        let mut entries = Vec::<(&Issuer, String)>::new();
        for issuer in &self.issuers {
            let by_default = match entries.iter().find(|(earlier, _)| earlier.is_same_login_as(issuer)) {
                Some((_, prefix)) => prefix.clone(),
                None if entries.is_empty() => String::new(),
                None => format!("{}|", issuer.issuer.all()[0]),
            };
            entries.push((issuer, issuer.player_prefix.clone().unwrap_or(by_default)));
        }
        entries
    }

    pub(super) fn checked(self) -> Result<Self, Fault> {
        if self.issuers.iter().map(|entry| entry.issuer.all().len()).sum::<usize>() > MOST_NAMES {
            return Err(("auth.issuers".to_owned(), format!("it names more than {MOST_NAMES} issuers")));
        }
        let fault = |index: usize, problem: &str| Err((format!("auth.issuers[{index}]"), problem.to_owned()));
        if let Some((index, problem)) =
            (0..).zip(&self.issuers).find_map(|(index, entry)| Some((index, entry.problem()?)))
        {
            return fault(index, problem);
        }
        let entries = self.with_prefixes();
        let is_shared = |(issuer, prefix): &(&Issuer, String)| {
            entries.iter().any(|(other, theirs)| theirs == prefix && !other.is_same_login_as(issuer))
        };
        match entries.iter().position(is_shared) {
            Some(index) => fault(
                index,
                "another issuer has the same `player_prefix`, and could claim this one's players",
            ),
            None => Ok(self),
        }
    }
}
