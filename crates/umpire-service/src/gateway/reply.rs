//! Answers and refusals as HTTP responses.

use axum::{
    body::Body,
    http::{HeaderValue, StatusCode, header},
    response::Response,
};
use umpire_api::Problem;
use umpire_core::{Code, Refusal};

pub(super) const JSON: &str = "application/json";
pub(super) const PROBLEM_JSON: &str = "application/problem+json";

pub(super) type Handled = Result<Response, Refusal>;

pub(super) fn bytes(status: StatusCode, media_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

pub(super) fn json_with(status: StatusCode, value: &impl serde::Serialize) -> Handled {
    let mut body = Vec::with_capacity(768);
    serde_json::to_writer(&mut body, value)
        .map_err(|error| Refusal::unavailable(format!("the answer can't be written: {error}")))?;
    Ok(bytes(status, JSON, body))
}

pub(super) fn json(value: &impl serde::Serialize) -> Handled {
    json_with(StatusCode::OK, value)
}

pub(super) fn status_of(code: Code) -> StatusCode {
    match code {
        Code::Malformed | Code::BadTicket | Code::UnsupportedRules => StatusCode::BAD_REQUEST,
        Code::Unauthorized => StatusCode::UNAUTHORIZED,
        Code::Forbidden | Code::Locked | Code::Frozen | Code::UpgradeRequired => StatusCode::FORBIDDEN,
        Code::StaleCursor => StatusCode::GONE,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        Code::Timeout => StatusCode::REQUEST_TIMEOUT,
        Code::Conflict | Code::NoEnergy | Code::Cooldown | Code::InsufficientFunds | Code::Overflow => {
            StatusCode::CONFLICT
        }
        Code::RulesFault => StatusCode::UNPROCESSABLE_ENTITY,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::UnsupportedEncoding => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        Code::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    }
}

pub(super) fn problem(Refusal { code, detail, retry_after_ms, .. }: Refusal) -> Response {
    let status = status_of(code);
    let title = status.canonical_reason().unwrap_or_default().to_owned();
    let problem = Problem { r#type: "about:blank".to_owned(), title, status: status.as_u16(), code, detail };
    let mut response =
        bytes(status, PROBLEM_JSON, serde_json::to_vec(&problem).expect("a problem is plain data"));
    if let Some(ms) = retry_after_ms {
        response.headers_mut().insert(header::RETRY_AFTER, ms.div_ceil(1_000).max(1).into());
    }
    if code == Code::Unauthorized {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}
