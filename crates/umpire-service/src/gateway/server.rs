//! Accepts connections, bounds them in number and in time, and hands their requests to the routes.

use std::{
    io,
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::Request,
    http::Method,
    response::Response,
    routing::{get, post},
};
use hyper_util::{rt::TokioIo, server::graceful::GracefulShutdown, service::TowerToHyperService};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpSocket, TcpStream},
    sync::{Semaphore, watch},
};
use umpire_api::routes::Route;
use umpire_core::{Code, Refusal};

use super::{access::Access, cors, head_timer::HeadTimer, health, reply::problem, routes, state::Gateway};
use crate::{Settings, gateway::open_files::Room};

/// How long a shutdown waits for requests in hand.
const DRAIN: Duration = Duration::from_secs(5);
/// The most that a request's head may take, and that is read ahead of it.
const BUFFER_BYTES: usize = 32 << 10;
/// How long a connection past the limit has to send its request, and then to read the answer.
const TURN_AWAY_WAIT: Duration = Duration::from_secs(1);

/// Listens with the longest backlog that the system allows, so that a burst of connections needn't retry.
pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Unix this lets a restart take its port back at once. On Windows it would let any process take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    // The system lowers this to its own limit.
    socket.listen(i32::MAX as u32)
}

/// Serves until told to stop, and then finishes the requests in hand.
pub(crate) async fn serve(
    router: Router,
    listener: TcpListener,
    settings: Settings,
    room: Room,
    mut stop: watch::Receiver<bool>,
) {
    let service = TowerToHyperService::new(router);
    let timeout = Duration::from_secs(settings.http.timeout_seconds.into());
    let mut http = hyper::server::conn::http1::Builder::new();
    http.header_read_timeout(Duration::from_secs(settings.http.idle_seconds.into()))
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
                    // Nothing more is owed to a connection that breaks or stalls.
                    let _ = tokio::time::timeout(2 * TURN_AWAY_WAIT, turn_away(stream)).await;
                    drop(permit);
                });
            }
            continue;
        };
        // Without this an answer only takes longer.
        let _ = stream.set_nodelay(true);
        let mut stream = tokio_io_timeout::TimeoutStream::new(stream);
        stream.set_write_timeout(Some(timeout));
        let timer = HeadTimer::new(timeout);
        let stream = TokioIo::new(timer.watch(Box::pin(stream)));
        let connection = connections.watch(http.timer(timer).serve_connection(stream, service.clone()));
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

/// Answers a connection that is past the limit. A busy process is alive, so `/healthz` still passes.
async fn turn_away(mut stream: TcpStream) -> io::Result<()> {
    let mut start = [0; b"HEAD /healthz".len()];
    // One that sends nothing is told that we are busy.
    let _ = tokio::time::timeout(TURN_AWAY_WAIT, stream.read_exact(&mut start)).await;
    let (head, body) = if start == *b"HEAD /healthz" {
        ("200 OK", "")
    } else if start.starts_with(b"GET /healthz") {
        ("200 OK\r\ncontent-type: application/json", r#"{"status":"ok","problems":[]}"#)
    } else {
        (
            "503 Service Unavailable\r\nretry-after: 1\r\ncontent-type: application/problem+json",
            r#"{"type":"about:blank","title":"Service Unavailable","status":503,"code":"unavailable","detail":"this gateway has too many connections"}"#,
        )
    };
    let answer =
        format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    stream.write_all(answer.as_bytes()).await?;
    stream.shutdown().await?;
    // Closing on an unread request would reset the connection before the client has read this.
    while stream.read(&mut [0; 1_024]).await? > 0 {}
    Ok(())
}

pub(crate) fn router(gateway: &Arc<Gateway>, origins: &[String]) -> Router {
    let mut router = Router::new();
    for served in
        routes::all().into_iter().filter(|served| gateway.has_api() || served.access == Access::Open)
    {
        let (Route { path, name, .. }, method) = (served.route, served.method());
        let latency = gateway.metrics.request_seconds.get_or_create_owned(&[("route", name)]);
        let shared = Arc::new((gateway.clone(), served, latency));
        let handler = move |request: Request| async move {
            let ((gateway, served, latency), began) = (&*shared, Instant::now());
            let response = (served.handler)(gateway.clone(), request)
                .await
                .unwrap_or_else(|refusal| gateway.refuse(refusal));
            latency.observe(began.elapsed().as_secs_f64());
            tracing::debug!(
                route = name,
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
    if origins.is_empty() { router } else { router.layer(cors::layer(origins)) }
}

/// For a listener that only the monitoring can reach.
pub(crate) fn metrics_router(gateway: &Arc<Gateway>) -> Router {
    let gateway = gateway.clone();
    Router::new()
        .route("/metrics", get(async move || health::metrics(gateway.clone()).await.unwrap_or_else(problem)))
}

impl Gateway {
    fn refuse(&self, refusal: Refusal) -> Response {
        self.metrics.refusals.get_or_create(&[("code", refusal.code.name())]).inc();
        problem(refusal)
    }
}
