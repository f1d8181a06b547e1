//! Calls a service. Each route is a method, which `routes` defines.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use umpire_core::{Code, Submission};
use umpire_economy::Receipt;
use ureq::{Agent, http};

use crate::{Problem, SubmitAnswer, content::Answer};

/// How long a request is sent again while the service is unavailable. Every route is safe to repeat.
const RETRY_FOR: Duration = Duration::from_secs(10);

/// A refusal that ends so means that the work goes on, and that asking again joins it.
pub const STILL_PLAYING: &str = "is still being played again with more time: ask again";

/// The service said no, or couldn't be reached.
#[derive(Debug, thiserror::Error)]
#[error("{detail} ({code})")]
pub struct CallError {
    pub code: Code,
    pub detail: String,
}

impl CallError {
    /// Whether an error is one of these, with this code.
    pub fn is(error: &anyhow::Error, code: Code) -> bool {
        error.downcast_ref::<Self>().is_some_and(|refusal| refusal.code == code)
    }
}

/// A service, and who is calling it.
#[derive(Clone)]
pub struct Client {
    agent: Agent,
    url: String,
    token: String,
    /// In a sandbox, the time of each request.
    pub now: Option<umpire_core::Instant>,
}

/// An id for one change, so that sending it again after a 503 can't make it twice.
pub fn new_request_id() -> anyhow::Result<String> {
    Ok(format!("{:016x}", getrandom::u64().ok().context("can't draw a request id")?))
}

/// Chooses the process's TLS provider. Only the first call does anything, and one is all that is needed.
pub fn install_tls() {
    #[expect(
        deprecated,
        reason = "the other provider is a long C build, for a key exchange that we can do without"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        install_tls();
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

    /// Sends a replay, and waits for its receipt if it is queued.
    pub fn settle(&self, submission: &Submission) -> anyhow::Result<Receipt> {
        for _ in 0..50 {
            match self.submit(submission)? {
                SubmitAnswer::Settled(receipt) => return Ok(*receipt),
                SubmitAnswer::Queued(_) => thread::sleep(Duration::from_millis(100)),
            }
        }
        bail!("the replay was queued, and no worker settled it")
    }

    /// Calls the route whose path is `pattern`. Every byte of `ids` that could mean something in a URL is escaped.
    pub(crate) fn call<T: Answer>(
        &self,
        pattern: &str,
        ids: Vec<String>,
        query: Option<String>,
        body: Option<Vec<u8>>,
    ) -> anyhow::Result<T> {
        let mut ids = ids.iter().map(|id| utf8_percent_encode(id, NON_ALPHANUMERIC).to_string());
        let fill = |segment: &str| {
            segment.starts_with('{').then(|| ids.next()).flatten().unwrap_or(segment.to_owned())
        };
        let segments: Vec<_> = pattern.split('/').map(fill).collect();
        let query = query.map(|query| format!("?{query}")).unwrap_or_default();
        let (head, body) = self.send(&(segments.join("/") + &query), body.as_deref())?.into_parts();
        T::decode(&head.headers, body)
            .with_context(|| format!("{} gave an answer that is not Umpire's", self.url))
    }

    /// Sends a POST if there is a body, and otherwise a GET. Anything but a 2xx is a [`CallError`].
    fn send(&self, path: &str, body: Option<&[u8]>) -> anyhow::Result<http::Response<Vec<u8>>> {
        let began = Instant::now();
        loop {
            let response = self.send_once(path, body)?;
            if response.status().is_success() {
                return Ok(response);
            }
            let problem = serde_json::from_slice::<Problem>(response.body());
            let is_at_work = problem.as_ref().is_ok_and(|problem| problem.detail.ends_with(STILL_PLAYING));
            if response.status() == http::StatusCode::SERVICE_UNAVAILABLE
                && response.headers().contains_key(http::header::RETRY_AFTER)
                && (is_at_work || began.elapsed() < RETRY_FOR)
            {
                thread::sleep(Duration::from_millis(250));
                continue;
            }
            return Err(match problem {
                Ok(Problem { code, detail, .. }) => CallError { code, detail },
                Err(_) => CallError {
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
        Ok(read.map_err(|error| CallError {
            code: Code::Unavailable,
            detail: format!("can't reach {}: {error}", self.url),
        })?)
    }
}
