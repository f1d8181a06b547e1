//! The support console: pages for agents who don't use a terminal.
//!
//! It is a client of the service's own routes, as `umpire ledger` is, and sends the agent's token with every request. So
//! it decides no rule, and has exactly the powers of that token. Its pages have no scripts.

mod boards;
mod change;
mod charts;
mod forms;
mod layout;
mod notice;
mod player;
mod players;
mod session;
mod sessions;
mod sign_in;
mod timeline;
mod visit;

use std::{net::SocketAddr, sync::Arc, thread, time::Duration};

use anyhow::Context;
use axum::{
    body::Bytes,
    extract::Request,
    http::{HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use tokio::{
    net::TcpListener,
    sync::{Semaphore, oneshot},
};
use umpire_api::CallError;
use umpire_core::Code;
use umpire_service::{Service, Settings};

use self::visit::{Fields, Visit};

const MOST_AT_ONCE: usize = 16;
const MOST_FORM_BYTES: usize = 32 << 10;
const WAIT: Duration = Duration::from_secs(15);
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

/// A console that has its port, and no service yet.
pub(crate) struct Console {
    listener: TcpListener,
    url: String,
    settings: Settings,
}

impl Console {
    pub(crate) fn bind(address: SocketAddr, settings: &Settings) -> anyhow::Result<Self> {
        if !settings.runners.is_empty() {
            crate::module_files::runners(settings.rules.engine)?.allow(&settings.runners);
        }
        let listener = umpire_service::listen(address)
            .with_context(|| format!("the console can't listen on {address}"))?;
        Ok(Self { url: format!("http://{}", listener.local_addr()?), listener, settings: settings.clone() })
    }

    /// Serves until the service stops. Returns the console's URL.
    pub(crate) fn open(self, service: &mut Service) -> String {
        let api = service.local_url();
        let turns = Arc::new(Semaphore::new(MOST_AT_ONCE));
        let pages = axum::Router::new().fallback(move |request: Request| async move {
            let busy =
                || layout::problem(None, StatusCode::SERVICE_UNAVAILABLE, "The console is busy. Try again.");
            guarded(on_own_thread(api, turns, request).await.unwrap_or_else(busy))
        });
        service.serve_beside(self.listener, pages, self.settings);
        self.url
    }
}

/// A page waits for the service. On tokio's own pool, pages could take every thread that the service needs to answer them.
async fn on_own_thread(api: String, turns: Arc<Semaphore>, request: Request) -> Option<Response> {
    let (head, body) = request.into_parts();
    let Ok(Ok(body)) = tokio::time::timeout(WAIT, axum::body::to_bytes(body, MOST_FORM_BYTES)).await else {
        return Some(layout::problem(
            None,
            StatusCode::PAYLOAD_TOO_LARGE,
            "The form is too large, or was cut off.",
        ));
    };
    let turn = tokio::time::timeout(WAIT, turns.acquire_owned()).await.ok()?;
    let (sender, response) = oneshot::channel();
    let answer = move || {
        let _turn = turn;
        // The agent may have gone.
        let _ = sender.send(answer(&api, &head, &body));
    };
    thread::Builder::new().name("console".to_owned()).spawn(answer).ok()?;
    response.await.ok()
}

fn answer(api: &str, head: &Parts, body: &Bytes) -> Response {
    let is_post = head.method == Method::POST;
    if is_post && !sign_in::is_from_console(&head.headers) {
        return layout::problem(
            None,
            StatusCode::FORBIDDEN,
            "That form was sent from another site, so nothing was done.",
        );
    }
    let fields = Fields::read(if is_post { body } else { head.uri.query().unwrap_or_default().as_bytes() });
    match (is_post, head.uri.path()) {
        (false, "/console.css") => return layout::style_sheet(),
        (true, "/sign-in") => return sign_in::submit(api, &head.headers, &fields),
        _ => {}
    }
    let wanted = head.uri.path_and_query().filter(|_| !is_post).map_or("/", |address| address.as_str());
    let Some(token) = sign_in::token(&head.headers) else { return sign_in::page(None, wanted) };
    let mut visit = match Visit::begin(api, token, fields) {
        Ok(visit) => visit,
        Err(error) => return sign_in::refused(&error, wanted),
    };
    visit.notice = notice::take(&head.headers).filter(|_| !is_post);
    if is_post && !visit.has_own_form() {
        return layout::problem(
            Some(&visit),
            StatusCode::FORBIDDEN,
            "That form is not one of this sign-in's, so nothing was done.",
        );
    }
    let page = match (is_post, head.uri.path()) {
        (false, "/" | "/sign-in") => players::page(&visit),
        (false, "/player") => player::page(&visit),
        (false, "/session") => session::page(&visit),
        (false, "/sessions") => sessions::search(&visit),
        (false, "/reviews") => sessions::reviews(&visit),
        (false, "/boards") => boards::list(&visit),
        (false, "/board") => boards::page(&visit),
        (false, "/charts") => charts::page(&visit),
        (true, "/change") => change::submit(&visit),
        (true, "/sign-out") => Ok(sign_in::sign_out()),
        _ => Ok(layout::problem(Some(&visit), StatusCode::NOT_FOUND, "There is no such page.")),
    };
    let mut page = page.unwrap_or_else(|error| refused(Some(&visit), &error));
    if is_post {
        // A browser that may not keep the answer to a form has to send the form again to go back to it.
        page.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    }
    page
}

fn refused(visit: Option<&Visit>, error: &anyhow::Error) -> Response {
    let Some(CallError { code, detail }) = error.downcast_ref() else {
        return layout::problem(visit, StatusCode::BAD_REQUEST, &format!("{error:#}"));
    };
    let status = match code {
        Code::Unauthorized => return sign_in::page(Some(detail), "/"),
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::Malformed | Code::TooLarge => StatusCode::BAD_REQUEST,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::CONFLICT,
    };
    layout::problem(visit, status, detail)
}

/// Sends the browser on to another page, so that reloading doesn't send a form again.
fn see(address: &str) -> Response {
    (StatusCode::SEE_OTHER, [(header::LOCATION, address)]).into_response()
}

fn guarded(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        // With `no-referrer` a browser would send its forms with no origin to check.
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
