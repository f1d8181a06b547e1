//! Accepts connections, bounds them in number and in time, and hands their requests to the routes.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::Request,
    http::{HeaderName, HeaderValue, Method, header},
    response::Response,
    routing::{get, post},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::{Semaphore, watch},
};
use tower_http::cors::{AllowOrigin, CorsLayer};
use umpire_protocol::{Code, Refusal};

use super::{Gateway, call::NOW_HEADER, play::REPEAT_HEADER, reply::problem, routes};
use crate::{Duty, Settings, open_files::Room};

/// How long a shutdown waits for requests in hand.
const DRAIN: Duration = Duration::from_secs(5);
/// The most that a request's head may take, and that is read ahead of it.
const BUFFER_BYTES: usize = 32 << 10;

/// Serves until told to stop, and then finishes the requests in hand.
pub(crate) async fn serve(
    gateway: Arc<Gateway>,
    listener: TcpListener,
    settings: Settings,
    room: Room,
    mut stop: watch::Receiver<bool>,
) {
    let service = TowerToHyperService::new(router(&gateway, &settings.http.cors_origins));
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(gateway.timeout)
        .max_buf_size(BUFFER_BYTES)
        .half_close(true);
    let (room, room_to_refuse) =
        (Arc::new(Semaphore::new(room.served)), Arc::new(Semaphore::new(room.turned_away)));
    let connections = GracefulShutdown::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = stop.wait_for(|&stop| stop) => break,
        };
        let stream = match accepted {
            Ok((stream, _)) => stream,
            Err(error) => {
                tracing::warn!(%error, "can't accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let Ok(permit) = room.clone().try_acquire_owned() else {
            if let Ok(permit) = room_to_refuse.clone().try_acquire_owned() {
                tokio::spawn(async move {
                    (tokio::time::timeout(Duration::from_secs(1), turn_away(stream)).await.is_ok(), permit)
                });
            }
            continue;
        };
        // Without this an answer only takes longer.
        let _ = stream.set_nodelay(true);
        let mut stream = tokio_io_timeout::TimeoutStream::new(stream);
        stream.set_write_timeout(Some(gateway.timeout));
        let connection =
            connections.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service.clone()));
        tokio::spawn(async move {
            if let Err(error) = connection.await {
                tracing::debug!(%error, "a connection ended badly");
            }
            drop(permit);
        });
    }
    drop(listener);
    let _ = tokio::time::timeout(DRAIN, connections.shutdown()).await;
}

async fn turn_away(mut stream: TcpStream) -> std::io::Result<()> {
    let body = r#"{"type":"about:blank","title":"Service Unavailable","status":503,"code":"unavailable","detail":"this gateway has too many connections"}"#;
    let head = "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-type: application/problem+json";
    stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
    stream.shutdown().await?;
    // Closing on an unread request would reset the connection before the client has read this.
    while stream.read(&mut [0; 1_024]).await? > 0 {}
    Ok(())
}

fn router(gateway: &Arc<Gateway>, origins: &[String]) -> Router {
    let has_api = gateway.duties.contains(&Duty::Gateway) || gateway.duties.contains(&Duty::Ledger);
    let mut router = Router::new();
    for route in routes::all().into_iter().filter(|route| has_api || route.roles.is_empty()) {
        let (path, method) = (route.path, route.method());
        let latency = gateway.metrics.request_seconds.get_or_create_owned(&[("route", route.name)]);
        let shared = Arc::new((gateway.clone(), route, latency));
        let handler = move |request: Request| async move {
            let ((gateway, route, latency), began) = (&*shared, Instant::now());
            let response = (route.handler)(gateway.clone(), request)
                .await
                .unwrap_or_else(|refusal| gateway.refuse(refusal));
            latency.observe(began.elapsed().as_secs_f64());
            tracing::debug!(
                route = route.name,
                status = response.status().as_u16(),
                micros = began.elapsed().as_micros() as u64,
                "request"
            );
            response
        };
        router = router.route(path, if method == Method::POST { post(handler) } else { get(handler) });
    }
    let router = router
        .fallback(async || problem(Refusal::not_found("there is no such route: /openapi.json lists them")))
        .method_not_allowed_fallback(async || {
            problem(Refusal::new(Code::MethodNotAllowed, "this route doesn't take that method"))
        });
    if origins.is_empty() { router } else { router.layer(cors(origins)) }
}

fn cors(origins: &[String]) -> CorsLayer {
    let allowed = match origins.iter().any(|origin| origin == "*") {
        true => AllowOrigin::any(),
        false => AllowOrigin::list(
            origins.iter().filter_map(|origin| HeaderValue::from_str(&origin.to_lowercase()).ok()),
        ),
    };
    CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE, HeaderName::from_static(NOW_HEADER)])
        .expose_headers([header::RETRY_AFTER, HeaderName::from_static(REPEAT_HEADER)])
        .max_age(Duration::from_secs(3_600))
}

impl Gateway {
    fn refuse(&self, refusal: Refusal) -> Response {
        self.metrics.refusals.get_or_create(&[("code", refusal.code.name())]).inc();
        problem(refusal)
    }
}
