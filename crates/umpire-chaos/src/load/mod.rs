//! The clients: what they share, and how they ask until they get an answer.

mod league;
mod player;
mod pool;

use std::{
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::ensure;
use fastrand::Rng;
use player::Player;
use pool::Pool;
use umpire_core::PlayerId;

use crate::{
    Options,
    check::Told,
    cluster::{Cluster, GATEWAYS, SHARDS, Tokens},
    http::{Answer, Http},
};

const RETRY_AFTER: Duration = Duration::from_millis(200);

pub(crate) struct Load<'a> {
    /// Sessions whose replay has been answered.
    pub(crate) sessions: AtomicU64,
    /// For each shard, when in the run each receipt came that said `paid`.
    paid: [Mutex<Vec<f64>>; SHARDS],
    pub(crate) retries: AtomicU64,
    pub(crate) unpaced: AtomicBool,
    /// Each client finishes its player's day, so that no request is left without an answer.
    pub(crate) finishing: AtomicBool,
    pub(crate) told: Mutex<Told>,
    cluster: &'a Cluster<'a>,
    tokens: &'a Tokens,
    pool: Pool,
    /// How long a client spreads each session over.
    pace: Duration,
}

impl<'a> Load<'a> {
    pub(crate) fn new(cluster: &'a Cluster, tokens: &'a Tokens, options: &Options, rng: &mut Rng) -> Self {
        Self {
            sessions: AtomicU64::new(0),
            paid: Default::default(),
            retries: AtomicU64::new(0),
            unpaced: AtomicBool::new(false),
            finishing: AtomicBool::new(false),
            told: Mutex::default(),
            cluster,
            tokens,
            pool: Pool::new(rng),
            pace: Duration::from_secs(options.clients.into()) / options.rate,
        }
    }

    /// Plays one player after another. They are all of one shard, so that an outage holds up only its own clients.
    pub(crate) fn client(&self, number: usize, mut rng: Rng) -> anyhow::Result<()> {
        let (shard, line) = (number % SHARDS, Line::new(self, number / SHARDS));
        for serial in 0.. {
            let id: PlayerId = format!("player-{number}-{serial}").parse()?;
            if self.finishing.load(Ordering::Relaxed) {
                break;
            } else if usize::from(id.slot()) % SHARDS == shard {
                Player::new(&line, id.to_string(), shard).live(&mut rng)?;
            }
        }
        Ok(())
    }

    fn payments(&self, shard: usize) -> MutexGuard<'_, Vec<f64>> {
        self.paid[shard].lock().expect("no holder panics")
    }

    pub(crate) fn paid_since(&self, shard: usize, since: f64) -> usize {
        self.payments(shard).iter().rev().take_while(|&&at| at > since).count()
    }

    /// Waits until each of these shards has paid again.
    pub(crate) fn await_payments(&self, shards: &[usize]) -> anyhow::Result<()> {
        let limit = self.cluster.limit;
        let since = limit.seconds();
        limit.until("shards to pay again", || {
            Ok(shards.iter().all(|&shard| self.paid_since(shard, since) > 0).then_some(()))
        })
    }

    /// The longest time between two of a shard's payments, of which the second came after `since`.
    pub(crate) fn longest_pause(&self, shard: usize, since: f64) -> f64 {
        let payments = self.payments(shard);
        payments
            .windows(2)
            .rev()
            .take_while(|pair| pair[1] > since)
            .map(|pair| pair[1] - pair[0])
            .fold(0.0, f64::max)
    }

    /// Publishes the studio's own games that the clients play.
    pub(crate) fn publish(&self) -> anyhow::Result<()> {
        let token = &self.tokens.sign("studio", "admin");
        for module in [include_str!("darts.js"), include_str!("draws.js")] {
            let request =
                Request { token, now: None, path: "/v1/modules?reason=chaos", body: Some(module.as_bytes()) };
            Line::new(self, 0).ask(&request, &[200])?;
        }
        Ok(())
    }

    fn tell(&self, note: impl FnOnce(&mut Told)) {
        note(&mut self.told.lock().expect("no holder panics"));
    }
}

/// A request that can be sent any number of times.
pub(crate) struct Request<'a> {
    pub(crate) token: &'a str,
    pub(crate) now: Option<i64>,
    pub(crate) path: &'a str,
    pub(crate) body: Option<&'a [u8]>,
}

/// A client's connections. It stays with a gateway until that fails it.
pub(crate) struct Line<'a> {
    load: &'a Load<'a>,
    http: Http,
    gateway: AtomicUsize,
}

impl<'a> Line<'a> {
    pub(crate) fn new(load: &'a Load<'a>, gateway: usize) -> Self {
        Self { load, http: Http::new(), gateway: AtomicUsize::new(gateway) }
    }

    /// Sends the same request until the answer is neither 429 nor 503. It must then have an `expected` status.
    pub(crate) fn ask(&self, request: &Request, expected: &[u16]) -> anyhow::Result<Answer> {
        self.ask_from(0, request, expected)
    }

    fn ask_from(&self, offset: usize, request: &Request, expected: &[u16]) -> anyhow::Result<Answer> {
        let (cluster, bearer) = (self.load.cluster, format!("Bearer {}", request.token));
        let now = request.now.map(|now| now.to_string());
        let mut headers = vec![("authorization", bearer.as_str())];
        headers.extend(now.as_deref().map(|now| ("umpire-now", now)));
        loop {
            cluster.limit.check()?;
            let gateway = cluster.gateway((self.gateway.load(Ordering::Relaxed) + offset) % GATEWAYS);
            let answer =
                gateway.and_then(|url| self.http.send(&(url + request.path), &headers, request.body));
            if let Some(answer) = answer.filter(|answer| !matches!(answer.status, 408 | 429 | 503)) {
                let Answer { status, body, .. } = &answer;
                ensure!(
                    expected.contains(status),
                    "{} answered {status}, not {expected:?}: {body}",
                    request.path
                );
                return Ok(answer);
            }
            self.load.retries.fetch_add(1, Ordering::Relaxed);
            self.gateway.fetch_add(1, Ordering::Relaxed);
            thread::sleep(RETRY_AFTER);
        }
    }

    /// Sends requests at the same moment, through different gateways.
    fn race(&self, requests: &[&Request], expected: &[u16]) -> anyhow::Result<Vec<Answer>> {
        let Some((first, others)) = requests.split_first() else { return Ok(Vec::new()) };
        thread::scope(|scope| {
            let others: Vec<_> = (1..)
                .zip(others)
                .map(|(offset, request)| scope.spawn(move || self.ask_from(offset, request, expected)))
                .collect();
            let first = self.ask(first, expected);
            let others = others.into_iter().map(|other| other.join().expect("asking doesn't panic"));
            [first].into_iter().chain(others).collect()
        })
    }
}
