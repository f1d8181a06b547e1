//! The scheduled scan. The process that serves shard 0 reads what is new in every shard, and queues what it finds.

mod store;

use std::{
    io,
    path::PathBuf,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use store::Store;
use umpire_calls::{Amend, Amendment, FeedCommits, ReadFeed};
use umpire_core::{Code, Refusal, SessionId, binary};
use umpire_economy::{Event, events::Note};
use umpire_ledger::{Commit, Head, Span};
use umpire_scan::{Finding, Memory, Recorded};
use umpire_support::{Batch, LedgerReader, scan::Plays};

use crate::{
    Options,
    cluster::{
        ledger_reader::Shards,
        modules::Modules,
        router::{HOME_SHARD, Router},
    },
    config::Scan,
    host::{idle_threads, metrics::Metrics},
};

const DAY_MS: i64 = 86_400_000;

pub(crate) struct Scans {
    schedule: Scan,
    folder: PathBuf,
    router: Arc<Router>,
    modules: Arc<Modules>,
    metrics: Arc<Metrics>,
}

impl Scans {
    pub(crate) fn new(
        options: &Options,
        router: Arc<Router>,
        modules: Arc<Modules>,
        metrics: Arc<Metrics>,
    ) -> Self {
        Self {
            schedule: options.settings.scan.clone(),
            folder: options.data.join("scan"),
            router,
            modules,
            metrics,
        }
    }

    fn is_this_processs_turn(&self) -> bool {
        self.router.owned.iter().any(|shard| shard.number == HOME_SHARD && shard.check().is_ok())
    }

    pub(crate) async fn keep_scanning(self) {
        // A scan stops at its next page once this is dropped.
        let running = Arc::new(());
        let mut store = None;
        loop {
            tokio::time::sleep(Duration::from_secs(self.schedule.every_seconds.into())).await;
            if !self.is_this_processs_turn() {
                store = None;
                continue;
            }
            let ledger = Shards::new(self.router.clone(), self.modules.clone(), self.router.clock().now());
            let span_ms = DAY_MS * i64::from(self.schedule.remember_days);
            let folder = self.folder.clone();
            let kept: Option<Store> = store.take();
            let (metrics, running) = (self.metrics.clone(), Arc::downgrade(&running));
            let scanned = idle_threads::spawn(move || {
                let store = Store::for_period(kept, &folder, ledger.now / span_ms)?;
                Pass { ledger, store, metrics, span_ms, running }.run()
            });
            match scanned.await.unwrap_or_else(|panic| Err(io::Error::other(panic))) {
                Ok(kept) => store = Some(kept),
                Err(error) => {
                    tracing::error!(%error, "the scan's memory can't be used, so it is begun afresh");
                    self.metrics.scan_failures.inc();
                    // If this fails too, the next scan says why.
                    let _ = std::fs::remove_dir_all(&self.folder);
                }
            }
        }
    }
}

/// One scan of every shard.
struct Pass {
    ledger: Shards,
    store: Store,
    metrics: Arc<Metrics>,
    span_ms: i64,
    running: Weak<()>,
}

/// What the scan is given to remember with.
struct Remembering<'a> {
    ledger: &'a Shards,
    store: &'a mut Store,
}

impl Memory for Remembering<'_> {
    fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.store.get(key)
    }

    fn set(&mut self, key: Vec<u8>, value: Vec<u8>) {
        self.store.set(key, value);
    }

    fn recorded(&self, session: SessionId) -> io::Result<Option<Recorded>> {
        let records = match self.ledger.entry_records(session) {
            Err(error) if has_code(&error, Code::NotFound) => return Ok(None),
            records => records.map_err(io::Error::other)?,
        };
        let flags = records.iter().filter_map(|record| match &record.event {
            Event::Flagged { signal, .. } => Some(signal.clone()),
            _ => None,
        });
        let player = records.first().and_then(|record| record.player.clone());
        Ok(player.map(|player| Recorded { player, flagged: flags.collect() }))
    }
}

fn has_code(error: &anyhow::Error, code: Code) -> bool {
    error.downcast_ref().is_some_and(|refusal: &Refusal| refusal.code == code)
}

impl Pass {
    /// Fails only if the store does. A shard that can't be read waits for the next scan, and holds up no other.
    fn run(mut self) -> io::Result<Store> {
        let began = Instant::now();
        let mut sessions = 0;
        for shard in 0..self.ledger.router.identity.shards {
            if let Err(error) = self.scan(shard, &mut sessions) {
                self.store.abandon_writes()?;
                tracing::warn!(
                    shard,
                    error = format!("{error:#}"),
                    "a scan stopped, and the next will go on from there"
                );
                self.metrics.scan_failures.inc();
            }
        }
        self.store.sync()?;
        if sessions > 0 {
            tracing::info!(sessions, ms = began.elapsed().as_millis(), "the new sessions were scanned");
        }
        Ok(self.store)
    }

    /// Where a scan with no memory begins. A sandbox's times may be anything, so it is read whole.
    fn beginning(&self, shard: u16) -> anyhow::Result<Head> {
        let end = self.ledger.ask(shard, ReadFeed { after: None, most_bytes: None })?.head;
        let since = (!self.ledger.router.identity.sandbox).then(|| (self.ledger.now - self.span_ms).max(0));
        let stretches = self.ledger.outline(shard, Span { since, until: None })?.stretches;
        Ok(stretches.first().map_or(end, |stretch| stretch.from))
    }

    fn scan(&mut self, shard: u16, sessions: &mut u64) -> anyhow::Result<()> {
        let place = [b"c".as_slice(), &shard.to_be_bytes()].concat();
        let mut head = match self.store.get(&place)? {
            Some(bytes) => binary::decode(&bytes)?,
            None => self.beginning(shard)?,
        };
        let ledger = &self.ledger;
        let mut plays = Plays::new(ledger, &ledger.modules.built_in);
        let mut end = None;
        while self.running.strong_count() > 0 && end.is_none_or(|end| head.end < end) {
            let FeedCommits { bytes, erasures, head: newest } =
                match ledger.ask(shard, ReadFeed { after: Some(head), most_bytes: None }) {
                    // The shard was restored from a backup.
                    Err(refusal) if refusal.code == Code::StaleCursor => {
                        self.store.set(place, binary::encode(&self.beginning(shard)?));
                        return Ok(self.store.commit_writes()?);
                    }
                    page => page?,
                };
            // What comes later is left for the next scan, or a busy shard would keep this one from the others.
            end.get_or_insert(newest.end);
            let began = cpu_time::ThreadTime::now();
            let commits = Commit::parse_all(&bytes)?;
            let mut records = Vec::new();
            for commit in &commits {
                records.extend(head.follow(commit)?);
            }
            records.iter_mut().for_each(|record| erasures.apply(record));
            let events = records.len() as u64;
            let batch =
                plays.within(Batch { shard, follows_gap: false, commits, records }, Span::default())?;
            for play in &batch {
                let mut memory = Remembering { ledger, store: &mut self.store };
                let findings = match umpire_scan::watch(&mut memory, &plays.catalogue, play) {
                    // It would be no different the next time, and must not hold up the rest.
                    Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                        tracing::error!(%error, "a scan has passed over a session");
                        self.metrics.scan_failures.inc();
                        continue;
                    }
                    findings => findings?,
                };
                for finding in findings {
                    queue(ledger, &finding)?;
                    self.metrics.scan_findings.get_or_create(&[("name", finding.signal.name.name())]).inc();
                }
            }
            // Only after the findings are in the ledger. Reading these plays again would raise none twice.
            self.store.set(place.clone(), binary::encode(&head));
            self.store.commit_writes()?;
            self.metrics.scan_cpu_seconds.inc_by(began.elapsed().as_secs_f64());
            *sessions += batch.len() as u64;
            self.metrics.scanned.get_or_create(&[("what", "events")]).inc_by(events);
            self.metrics.scanned.get_or_create(&[("what", "sessions")]).inc_by(batch.len() as u64);
        }
        Ok(())
    }
}

fn queue(ledger: &Shards, Finding { sessions, signal, .. }: &Finding) -> Result<(), Refusal> {
    for &session in sessions {
        let amendment = Amendment::Flag { session, signal: signal.clone() };
        let note = Note::new("umpire", "found by the scheduled scan");
        let call = Amend { now: ledger.router.clock().now(), amendment, note, request: None, dry_run: false };
        match ledger.ask(ledger.router.identity.shard_of(session.slot), call) {
            Err(refusal) if refusal.code == Code::Unavailable => return Err(refusal),
            // As when its player has been erased. Trying again would stop the scan here for good.
            Err(refusal) => tracing::info!(%session, %refusal, "a session that a scan found was not queued"),
            Ok(_) => {}
        }
    }
    Ok(())
}
