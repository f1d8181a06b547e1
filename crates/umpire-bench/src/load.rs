//! An HTTP load generator that is cheap enough to share two cores with the service.

use std::{
    cell::Cell,
    net::SocketAddr,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use futures_util::{TryStreamExt, stream::FuturesUnordered};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    sync::Semaphore,
};

const TICK: Duration = Duration::from_micros(200);
const RETRY_AFTER: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy)]
pub(crate) enum Pace {
    /// Each connection sends as soon as it has its last answer.
    Flat,
    /// On a fixed schedule. A request's time counts from when it was due, however late it left.
    PerSecond(f64),
}

pub(crate) struct Run {
    /// In the order of the requests. Every one came with a 200.
    pub(crate) bodies: Vec<Vec<u8>>,
    pub(crate) began: Instant,
    pub(crate) seconds: f64,
    sorted_times: Vec<Duration>,
}

impl Run {
    pub(crate) fn percentile_ms(&self, percent: usize) -> f64 {
        self.sorted_times[self.sorted_times.len() * percent / 100].as_secs_f64() * 1e3
    }
}

/// A whole request, from a method and path such as `GET /healthz`.
pub(crate) fn request(line: &str, token: &str, now: i64, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "{line} HTTP/1.1\r\nhost: umpire\r\nauthorization: Bearer {token}\r\numpire-now: {now}\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

/// A request for one of the console's pages.
pub(crate) fn page(path: &str, token: &str) -> Vec<u8> {
    format!("GET {path} HTTP/1.1\r\nhost: umpire\r\ncookie: umpire_console={token}\r\n\r\n").into_bytes()
}

/// One connection.
pub(crate) struct Line {
    stream: TcpStream,
    buffer: Vec<u8>,
}

impl Line {
    /// The status and the body of a request's answer.
    async fn exchange(&mut self, request: &[u8]) -> anyhow::Result<(u16, Vec<u8>)> {
        self.stream.write_all(request).await?;
        read_answer(&mut self.stream, &mut self.buffer).await
    }

    /// For a protocol of lines. `count` says from an answer's first how many it has.
    pub(crate) async fn exchange_lines(
        &mut self,
        request: &[u8],
        count: impl Fn(&str) -> usize,
    ) -> anyhow::Result<Vec<u8>> {
        self.stream.write_all(request).await?;
        self.buffer.clear();
        loop {
            ensure!(self.stream.read_buf(&mut self.buffer).await? > 0, "the server closed a connection");
            let Some(first) = memchr::memchr(b'\n', &self.buffer) else { continue };
            if memchr::memchr_iter(b'\n', &self.buffer).count()
                == count(str::from_utf8(&self.buffer[..first])?)
            {
                return Ok(self.buffer.clone());
            }
        }
    }

    /// Sends a request again for as long as the answer is 202 or 503, as a client does.
    pub(crate) async fn ask_until_final(&mut self, request: &[u8]) -> anyhow::Result<Vec<u8>> {
        let began = Instant::now();
        loop {
            match self.exchange(request).await? {
                (202 | 503, _) if began.elapsed() < PATIENCE => tokio::time::sleep(RETRY_AFTER).await,
                answer => return only_ok(answer),
            }
        }
    }
}

fn only_ok((status, body): (u16, Vec<u8>)) -> anyhow::Result<Vec<u8>> {
    ensure!(status == 200, "the service answered {status}: {}", String::from_utf8_lossy(&body));
    Ok(body)
}

pub(crate) fn send(
    address: SocketAddr,
    requests: Vec<Vec<u8>>,
    connections: usize,
    pace: Pace,
) -> anyhow::Result<Run> {
    run(address, requests.len(), connections, pace, async |line, index| {
        only_ok(line.exchange(&requests[index]).await?)
    })
}

/// Holds `count` conversations, each of which gives the body of its last answer.
pub(crate) fn run(
    address: SocketAddr,
    count: usize,
    connections: usize,
    pace: Pace,
    conversation: impl AsyncFn(&mut Line, usize) -> anyhow::Result<Vec<u8>>,
) -> anyhow::Result<Run> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut streams = Vec::new();
        for _ in 0..connections {
            streams.push(
                TcpStream::connect(address)
                    .await
                    .and_then(|stream| stream.set_nodelay(true).and(Ok(stream)))?,
            );
        }
        let (next, began) = (Cell::new(0), Instant::now());
        let due = release(count + connections, pace, began);
        let converse = async |stream: TcpStream| {
            let mut line = Line { stream, buffer: Vec::with_capacity(4_096) };
            let mut answers = Vec::new();
            loop {
                due.acquire().await?.forget();
                let index = next.replace(next.get() + 1);
                if index >= count {
                    return anyhow::Ok(answers);
                }
                let from = match pace {
                    Pace::Flat => Instant::now(),
                    Pace::PerSecond(rate) => began + Duration::from_secs_f64(index as f64 / rate),
                };
                let body = conversation(&mut line, index).await?;
                answers.push((index, from.elapsed(), body));
            }
        };
        let mut answers: Vec<_> =
            streams.into_iter().map(converse).collect::<FuturesUnordered<_>>().try_concat().await?;
        let seconds = began.elapsed().as_secs_f64();
        answers.sort_unstable_by_key(|&(index, ..)| index);
        let (mut sorted_times, bodies): (Vec<_>, _) =
            answers.into_iter().map(|(_, time, body)| (time, body)).unzip();
        sorted_times.sort_unstable();
        Ok(Run { bodies, began, seconds, sorted_times })
    })
}

/// Permits, as they fall due. A thread gives them out, because tokio's timers count whole milliseconds.
fn release(count: usize, pace: Pace, began: Instant) -> Arc<Semaphore> {
    let Pace::PerSecond(rate) = pace else { return Arc::new(Semaphore::new(count)) };
    let due = Arc::new(Semaphore::new(0));
    let shared = due.clone();
    thread::spawn(move || {
        let mut given = 0;
        while given < count {
            let owed = count.min((began.elapsed().as_secs_f64() * rate) as usize + 1);
            shared.add_permits(owed - std::mem::replace(&mut given, owed));
            thread::sleep(TICK);
        }
    });
    due
}

async fn read_answer(stream: &mut TcpStream, buffer: &mut Vec<u8>) -> anyhow::Result<(u16, Vec<u8>)> {
    buffer.clear();
    loop {
        ensure!(stream.read_buf(buffer).await? > 0, "the service closed a connection");
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut response = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(head) = response.parse(buffer)? else { continue };
        let length = response
            .headers
            .iter()
            .find(|header| header.name == "content-length")
            .context("an answer has no length")?;
        if let Some(body) = buffer.get(head..head + str::from_utf8(length.value)?.parse::<usize>()?) {
            return Ok((response.code.unwrap_or(0), body.to_vec()));
        }
    }
}
