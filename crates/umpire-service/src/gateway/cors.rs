//! Tells browsers which pages may call the service.

use std::time::Duration;

use axum::http::{HeaderName, HeaderValue, Method, header};
use tower_http::cors::{AllowOrigin, CorsLayer};
use umpire_api::{REPEAT_HEADER, REVERSED_HEADER};

use super::request::NOW_HEADER;
use crate::config::OriginPattern;

pub(super) fn layer(origins: &[String]) -> CorsLayer {
    let allowed = if origins.iter().any(|origin| origin == "*") {
        AllowOrigin::any()
    } else {
        let patterns: Vec<_> = origins.iter().filter_map(|origin| OriginPattern::parse(origin)).collect();
        AllowOrigin::predicate(move |origin: &HeaderValue, _| {
            origin.to_str().is_ok_and(|origin| patterns.iter().any(|pattern| pattern.matches(origin)))
        })
    };
    let transfer_headers = [REPEAT_HEADER, REVERSED_HEADER].map(HeaderName::from_static);
    CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE, NOW_HEADER, header::CONTENT_ENCODING])
        .expose_headers([&[header::RETRY_AFTER][..], &transfer_headers].concat())
        .max_age(Duration::from_secs(3_600))
}
