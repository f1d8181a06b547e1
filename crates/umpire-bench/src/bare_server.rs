//! The least that an HTTP service can do with a replay: read it, and answer with a receipt that it has ready.

use std::convert::Infallible;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{Request, Response, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

/// With this as its only argument, the benchmark's binary is that service.
pub(crate) const ARGUMENT: &str = "--bare-server";
/// About as long as a song's receipt.
static RECEIPT: [u8; 500] = [b' '; 500];

/// Prints its URL, and serves until it gets SIGTERM.
#[tokio::main]
pub(crate) async fn serve() -> anyhow::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let mut stop = signal(SignalKind::terminate())?;
    println!("http://{}", listener.local_addr()?);
    loop {
        let (stream, _) = tokio::select! {
            accepted = listener.accept() => accepted?,
            _ = stop.recv() => return Ok(()),
        };
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(answer)));
    }
}

async fn answer(request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
    let body = request.into_body().collect().await;
    Ok(Response::new(Full::new(Bytes::from_static(if body.is_ok() { &RECEIPT } else { &[] }))))
}
