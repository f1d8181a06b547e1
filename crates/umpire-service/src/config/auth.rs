//! The config's list of logins.

use std::path::PathBuf;

use reqwest::Url;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Fault;

/// The logins whose tokens are accepted, as players' only.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Auth {
    pub issuers: Vec<Issuer>,
}

/// One login.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Issuer {
    /// Its tokens' `iss`.
    pub issuer: String,
    /// Its tokens' `aud`. It is needed with `jwks_url`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audience: Option<String>,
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

impl Issuer {
    /// `index` is its place in the list.
    pub(crate) fn prefix(&self, index: usize) -> String {
        let by_default = || if index == 0 { String::new() } else { format!("{}|", self.issuer) };
        self.player_prefix.clone().unwrap_or_else(by_default)
    }

    fn problem(&self) -> Option<&'static str> {
        let is_safe = |url: Url| {
            let is_local = matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
            url.scheme() == "https" || url.scheme() == "http" && is_local
        };
        match (&self.jwks_url, &self.secret_file) {
            _ if self.issuer.is_empty() => Some("`issuer` is empty"),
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
    pub(super) fn checked(self) -> Result<Self, Fault> {
        for (index, issuer) in self.issuers.iter().enumerate() {
            let shares_prefix = |(place, other): (usize, &Issuer)| {
                other.issuer != issuer.issuer && other.prefix(place) == issuer.prefix(index)
            };
            let shared = "another issuer has the same `player_prefix`, and could claim this one's players";
            if let Some(problem) =
                issuer.problem().or(self.issuers.iter().enumerate().any(shares_prefix).then_some(shared))
            {
                return Err((format!("auth.issuers[{index}]"), problem.to_owned()));
            }
        }
        Ok(self)
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = Fault> {
        let unset =
            self.issuers.iter().enumerate().skip(1).filter(|(_, issuer)| issuer.player_prefix.is_none());
        unset.map(|(index, issuer)| {
            let problem = format!(
                "its players' ids begin with {:?}. Set `player_prefix`, or moving it to the top would change them",
                issuer.prefix(index)
            );
            (format!("auth.issuers[{index}]"), problem)
        })
    }
}
