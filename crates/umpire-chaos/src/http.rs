//! One HTTP exchange on loopback.

use std::time::Duration;

use serde_json::Value;
use ureq::{Agent, http};

/// Shorter than the longest pause, so that some requests are given up and yet arrive later.
const TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Http(Agent);

/// A status, and a body that is null unless it is JSON.
#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) body: Value,
    pub(crate) text: String,
}

impl Http {
    pub(crate) fn new() -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .timeout_connect(Some(TIMEOUT))
            .timeout_send_request(Some(TIMEOUT))
            .timeout_send_body(Some(TIMEOUT))
            .timeout_recv_response(Some(TIMEOUT))
            .timeout_recv_body(Some(TIMEOUT));
        Self(config.build().into())
    }

    /// A POST if there is a body, and otherwise a GET. `None` if no whole answer came.
    pub(crate) fn send(&self, url: &str, headers: &[(&str, &str)], body: Option<&[u8]>) -> Option<Answer> {
        let request = headers
            .iter()
            .fold(http::Request::builder().uri(url), |request, &(name, value)| request.header(name, value));
        let sent = match body {
            Some(body) => self.0.run(request.method("POST").body(body).ok()?),
            None => self.0.run(request.body(()).ok()?),
        };
        let (head, mut body) = sent.ok()?.into_parts();
        let text = body.read_to_string().ok()?;
        Some(Answer {
            status: head.status.as_u16(),
            body: serde_json::from_str(&text).unwrap_or_default(),
            text,
        })
    }

    pub(crate) fn get(&self, url: &str) -> Option<Answer> {
        self.send(url, &[], None)
    }
}
