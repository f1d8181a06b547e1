//! Calls a service's HTTP routes.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};
use umpire_api::Problem;
use umpire_core::{Code, GameVersion, PlayerId};
use umpire_economy::Receipt;
use umpire_modules::Module;
use umpire_service::staff::Games;
use ureq::{Agent, http};

/// How long a request is sent again while the service is unavailable. Every route is safe to repeat.
const RETRY_FOR: Duration = Duration::from_secs(10);

/// The service said no, or couldn't be reached. It exits with 1.
#[derive(Debug, thiserror::Error)]
#[error("{detail} ({code})")]
pub(crate) struct Refusal {
    pub(crate) code: Code,
    pub(crate) detail: String,
}

impl Refusal {
    /// Whether an error is a refusal with this code.
    pub(crate) fn is(error: &anyhow::Error, code: Code) -> bool {
        error.downcast_ref::<Self>().is_some_and(|refusal| refusal.code == code)
    }
}

/// A service, and who is calling it.
#[derive(Clone)]
pub(crate) struct Client {
    agent: Agent,
    url: String,
    token: String,
    /// In a sandbox, the time of each request.
    pub(crate) now: Option<umpire_core::Instant>,
}

/// The path of a player's routes. Every byte that could mean something in a URL is escaped.
pub(crate) fn player_path(player: &PlayerId) -> String {
    format!("/v1/players/{}", utf8_percent_encode(player.as_str(), NON_ALPHANUMERIC))
}

/// An id for one change, so that sending it again after a 503 can't make it twice.
pub(crate) fn new_request_id() -> anyhow::Result<String> {
    Ok(format!("{:016x}", getrandom::u64().ok().context("can't draw a request id")?))
}

impl Client {
    pub(crate) fn new(url: &str, token: &str) -> Self {
        umpire_service::install_tls();
        let host =
            url.parse::<http::Uri>().ok().and_then(|uri| uri.host().map(str::to_owned)).unwrap_or_default();
        let is_local = matches!(host.as_str(), "127.0.0.1" | "localhost" | "[::1]");
        let agent = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(if is_local { None } else { ureq::Proxy::try_from_env() })
            .timeout_global(Some(Duration::from_secs(60)))
            .max_idle_age(Duration::from_secs(5))
            .build();
        Self {
            agent: agent.into(),
            url: url.trim_end_matches('/').to_owned(),
            token: token.trim().to_owned(),
            now: None,
        }
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, path: &str) -> anyhow::Result<T> {
        self.parse(&self.send(path, None)?)
    }

    pub(crate) fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> anyhow::Result<T> {
        self.parse(&self.send(path, Some(&serde_json::to_vec(body)?))?)
    }

    /// Every published version of the studio's own games.
    pub(crate) fn games(&self) -> anyhow::Result<Games> {
        self.get("/v1/games")
    }

    /// Fetches and loads a published version.
    pub(crate) fn module(
        &self,
        GameVersion { game, rules, module: hash, .. }: &GameVersion,
    ) -> anyhow::Result<Module> {
        let file = self.send(&format!("/v1/modules/{hash}"), None)?.into_body();
        Module::load(&file, *rules).with_context(|| format!("version {rules} of {game}"))
    }

    /// Sends a replay, and waits for its receipt if it is queued.
    pub(crate) fn submit(&self, submission: &[u8]) -> anyhow::Result<Receipt> {
        for _ in 0..50 {
            let response = self.send("/v1/replays", Some(submission))?;
            if response.status() != http::StatusCode::ACCEPTED {
                return self.parse(&response);
            }
            thread::sleep(Duration::from_millis(100));
        }
        bail!("the replay was queued, and no worker settled it")
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, response: &http::Response<Vec<u8>>) -> anyhow::Result<T> {
        serde_json::from_slice(response.body())
            .with_context(|| format!("{} gave an answer that is not Umpire's", self.url))
    }

    /// Sends a POST if there is a body, and otherwise a GET. Anything but a 2xx is a [`Refusal`].
    pub(crate) fn send(&self, path: &str, body: Option<&[u8]>) -> anyhow::Result<http::Response<Vec<u8>>> {
        let began = Instant::now();
        loop {
            let response = self.send_once(path, body)?;
            if response.status().is_success() {
                return Ok(response);
            }
            if response.status() == http::StatusCode::SERVICE_UNAVAILABLE
                && response.headers().contains_key(http::header::RETRY_AFTER)
                && began.elapsed() < RETRY_FOR
            {
                thread::sleep(Duration::from_millis(250));
                continue;
            }
            return Err(match serde_json::from_slice(response.body()) {
                Ok(Problem { code, detail, .. }) => Refusal { code, detail },
                Err(_) => Refusal {
                    code: Code::Unavailable,
                    detail: format!("{} answered {}", self.url, response.status()),
                },
            }
            .into());
        }
    }

    fn send_once(&self, path: &str, body: Option<&[u8]>) -> anyhow::Result<http::Response<Vec<u8>>> {
        let mut request = http::Request::builder()
            .uri(format!("{}{path}", self.url))
            .header(http::header::AUTHORIZATION, format!("Bearer {}", self.token));
        if let Some(now) = self.now {
            request = request.header("umpire-now", now);
        }
        let unusable = "the URL or the token can't go in a request";
        let sent = match body {
            Some(body) => {
                let request =
                    request.method(http::Method::POST).header(http::header::CONTENT_TYPE, "application/json");
                self.agent.run(request.body(body).context(unusable)?)
            }
            None => self.agent.run(request.body(()).context(unusable)?),
        };
        let read = sent.and_then(|response| {
            let (head, mut body) = response.into_parts();
            Ok(http::Response::from_parts(head, body.with_config().limit(64 << 20).read_to_vec()?))
        });
        Ok(read.map_err(|error| Refusal {
            code: Code::Unavailable,
            detail: format!("can't reach {}: {error}", self.url),
        })?)
    }
}
