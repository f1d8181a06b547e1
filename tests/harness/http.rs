//! An HTTP client that knows nothing of Umpire's types, so that tests see what any client sees.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use ureq::{Agent, http};

use super::{PATIENCE, eventually};

/// 2027-01-15T12:00:00Z, where every sandbox clock starts.
pub(crate) const NOON: i64 = 1_800_014_400_000;

pub(crate) fn player_path(id: &str) -> String {
    format!("/v1/players/{}", utf8_percent_encode(id, NON_ALPHANUMERIC))
}

#[derive(Clone)]
pub(crate) struct Client {
    agent: Agent,
    pub(crate) url: String,
    pub(crate) headers: Vec<(&'static str, String)>,
    /// Sent as `Umpire-Now`.
    pub(crate) now: Option<i64>,
}

impl Client {
    pub(crate) fn new(url: &str) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(PATIENCE)).build().into();
        Self { agent, url: url.to_owned(), headers: Vec::new(), now: None }
    }

    pub(crate) fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| *other != name);
        client.headers.push((name, value.to_owned()));
        client
    }

    pub(crate) fn bearing(&self, token: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {token}"))
    }

    pub(crate) fn at(&self, now: i64) -> Self {
        Self { now: Some(now), ..self.clone() }
    }

    /// Sends a request once.
    pub(crate) fn once(&self, method: &str, path: &str, body: &[u8]) -> Result<Answer, String> {
        let mut request = http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        for (name, value) in
            self.headers.iter().cloned().chain(self.now.map(|now| ("umpire-now", now.to_string())))
        {
            request = request.header(name, value);
        }
        let sent = match method {
            "GET" | "OPTIONS" => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(request.body(body).unwrap()),
        };
        let (head, mut body) = sent.map_err(|error| format!("{path}: {error}"))?.into_parts();
        let bytes = body.read_to_vec().map_err(|error| format!("{path}: {error}"))?;
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, bytes })
    }

    /// Sends a request until its answer is final: not a broken connection, 202, 429 or 503.
    #[track_caller]
    pub(crate) fn send(&self, method: &str, path: &str, body: &[u8]) -> Answer {
        eventually(|| match self.once(method, path, body)? {
            answer if matches!(answer.status, 202 | 429 | 503) => Err(format!("{path}: {}", answer.text())),
            answer => Ok(answer),
        })
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[])
    }

    #[track_caller]
    pub(crate) fn post(&self, path: &str, body: &impl serde::Serialize) -> Answer {
        self.send("POST", path, &serde_json::to_vec(body).unwrap())
    }
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    headers: http::HeaderMap,
    pub(crate) bytes: Vec<u8>,
}

impl Answer {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|_| panic!("{}: {}", self.status, self.text()))
    }

    /// The body of a 200.
    #[track_caller]
    pub(crate) fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        self.json()
    }

    /// Expects a 503 that says when to try again, and returns its `detail`.
    #[track_caller]
    pub(crate) fn unavailable(&self) -> String {
        let detail = self.refused(503, "unavailable");
        assert!(self.header("retry-after").is_some_and(|seconds| seconds.parse::<u32>().unwrap() >= 1));
        detail
    }

    /// Expects problem JSON with this status and code, and returns its `detail`.
    #[track_caller]
    pub(crate) fn refused(&self, status: u16, code: &str) -> String {
        let problem = self.json();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{problem}");
        assert_eq!(problem["status"], status);
        assert_eq!(self.header("content-type"), Some("application/problem+json"));
        problem["detail"].as_str().filter(|detail| !detail.is_empty()).expect("a detail").to_owned()
    }
}
