//! What `/metrics` shows.

use std::{
    borrow::Cow,
    hash::Hash,
    sync::atomic::{AtomicU64, Ordering},
};

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::{Atomic, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};
use umpire_core::{Catalogue, GameId, Reason, Status};
use umpire_economy::Event;

type Named<const N: usize> = [(&'static str, &'static str); N];
type ByName = Family<[(&'static str, Cow<'static, str>); 1], Counter>;
type ByShard = Family<[(&'static str, u16); 1], Gauge>;

pub(crate) struct Metrics {
    registry: Registry,
    verdicts: Family<[(&'static str, Cow<'static, str>); 3], Counter>,
    rewards: ByName,
    rules_faults: ByName,
    engine: Family<Named<1>, Gauge>,
    runners: Family<Named<1>, Counter>,
    pub(crate) waiting_for_build: Gauge,
    held: Family<Named<1>, Counter>,
    signals: Family<Named<1>, Counter>,
    pub(crate) scanned: Family<Named<1>, Counter>,
    pub(crate) scan_findings: Family<Named<1>, Counter>,
    pub(crate) scan_cpu_seconds: Counter<f64, AtomicU64>,
    pub(crate) scan_failures: Counter,
    undecodable: Counter,
    storage_faults: Family<Named<1>, Counter>,
    pub(crate) refusals: Family<Named<1>, Counter>,
    pub(crate) request_seconds: Family<Named<1>, Histogram>,
    pub(crate) commit_seconds: Histogram,
    pub(crate) shard_up: ByShard,
    pub(crate) shard_following: ByShard,
    pub(crate) clock_skew: Gauge<f64, AtomicU64>,
    pub(crate) nats_fill: Family<Named<1>, Gauge<f64, AtomicU64>>,
    pub(crate) shard_waiting: ByShard,
    pub(crate) queue_depth: ByShard,
    pub(crate) queue_age: ByShard,
}

/// Something to count once its commit is durable.
pub(crate) enum Count {
    Verdict(GameId, Status, Option<Reason>),
    Reward([i64; 4]),
    Asset(String, i64),
    Held(&'static str),
    Signal(&'static str),
    Undecodable,
}

impl Count {
    /// Adds what a payment or a hold counts for.
    pub(crate) fn of(event: &Event, counts: &mut Vec<Self>) {
        match event {
            Event::Paid { payout, .. } => {
                let amounts = &payout.amounts;
                let food = amounts.food.iter().map(|&(_, count)| count).sum();
                counts.push(Self::Reward([amounts.coins, amounts.cash_cents, amounts.xp, food]));
                counts.extend(amounts.assets.iter().map(|(name, &amount)| Self::Asset(name.clone(), amount)));
            }
            Event::Held { cause, .. } => counts.push(Self::Held(cause.name())),
            Event::Settled(settled) => {
                counts.extend(settled.verdict.signals.iter().map(|signal| Self::Signal(signal.name.name())))
            }
            _ => {}
        }
    }
}

const CURRENCIES: [&str; 4] = ["coins", "cash_cents", "xp", "food"];

fn latency() -> Histogram {
    Histogram::new(exponential_buckets(0.000_25, 2.0, 16))
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

/// Sets a gauge, or removes it: no figure is truer than a stale one.
pub(crate) fn set<L: Clone + Hash + Eq, N, A: Atomic<N> + Default>(
    family: &Family<L, Gauge<N, A>>,
    label: &L,
    value: Option<N>,
) {
    match value {
        Some(value) => drop(family.get_or_create(label).set(value)),
        None => drop(family.remove(label)),
    }
}

impl Metrics {
    pub(crate) fn new(catalogue: &Catalogue) -> Self {
        let mut registry = Registry::with_prefix("umpire");
        let all = &mut registry;
        let metrics = Self {
            verdicts: add(all, "verdicts", "Sessions settled", Family::default()),
            rewards: add(all, "rewards", "Amounts that sessions have paid", Family::default()),
            rules_faults: add(
                all,
                "rules_faults",
                "Replays and deals on which a module failed",
                Family::default(),
            ),
            engine: add(all, "rules_engine", "What plays the modules", Family::default()),
            runners: add(
                all,
                "runners",
                "Runners that were started, and lost during a play",
                Family::default(),
            ),
            waiting_for_build: add(
                all,
                "replays_waiting_for_build",
                "Replays whose program's build this process lacks",
                Gauge::default(),
            ),
            held: add(all, "rewards_held", "Rewards held for review", Family::default()),
            signals: add(all, "signals", "Signals in verdicts", Family::default()),
            scanned: add(
                all,
                "scanned",
                "Events and sessions that scheduled scans have read",
                Family::default(),
            ),
            scan_findings: add(all, "scan_findings", "Findings of scheduled scans", Family::default()),
            scan_cpu_seconds: add(
                all,
                "scan_cpu_seconds",
                "Processor time of scheduled scans",
                Counter::default(),
            ),
            scan_failures: add(
                all,
                "scan_failures",
                "Scheduled scans of a shard that failed",
                Counter::default(),
            ),
            undecodable: add(
                all,
                "undecodable",
                "Queued messages recorded as undecodable",
                Counter::default(),
            ),
            storage_faults: add(
                all,
                "storage_faults",
                "Damage found, and compactions that failed",
                Family::default(),
            ),
            refusals: add(all, "refusals", "Requests refused", Family::default()),
            request_seconds: add(
                all,
                "request_seconds",
                "Time to answer a request",
                Family::new_with_constructor(latency),
            ),
            commit_seconds: add(all, "commit_seconds", "Time to make a commit durable", latency()),
            shard_up: add(
                all,
                "shard_up",
                "Whether a shard that this process owns is serving",
                Family::default(),
            ),
            shard_following: add(
                all,
                "shard_following",
                "Whether this process could take over a shard that it follows",
                Family::default(),
            ),
            clock_skew: add(
                all,
                "clock_skew_seconds",
                "How far this machine's clock is ahead of NATS's",
                Gauge::default(),
            ),
            nats_fill: add(
                all,
                "nats_fill_ratio",
                "The share of a limit on storage in NATS that is used",
                Family::default(),
            ),
            shard_waiting: add(
                all,
                "shard_queue_depth",
                "Requests waiting for a shard's writer",
                Family::default(),
            ),
            queue_depth: add(all, "queue_depth", "Messages in a shard's REPLAYS stream", Family::default()),
            queue_age: add(
                all,
                "queue_age_seconds",
                "Age of the oldest replay in a shard's REPLAYS stream",
                Family::default(),
            ),
            registry,
        };
        // A series that starts at zero lets an alert see its first rise.
        for game in catalogue.manifests().map(|manifest| &manifest.game) {
            metrics.verdict(game.clone(), Status::Verified, None);
            // Only a module's rules can fail.
            Reason::ALL
                .iter()
                .filter(|&&reason| reason != Reason::RulesFault)
                .for_each(|&reason| drop(metrics.verdict(game.clone(), Status::Rejected, Some(reason))));
        }
        CURRENCIES
            .into_iter()
            .for_each(|currency| drop(metrics.rewards.get_or_create(&[("currency", currency.into())])));
        for found_by in ["opening", "check", "compaction"] {
            drop(metrics.storage_faults.get_or_create(&[("in", found_by)]));
        }
        metrics
    }

    pub(crate) fn note_runners(&self, runners: &umpire_modules::Runners) {
        if let Ok((engine, _)) = runners.engine() {
            self.engine.clear();
            self.engine.get_or_create(&[("engine", engine.name())]).set(1);
        }
        let (started, lost) = runners.started_and_lost();
        for (what, count) in [("started", started), ("lost", lost)] {
            self.runners.get_or_create(&[("what", what)]).inner().fetch_max(count, Ordering::Relaxed);
        }
    }

    pub(crate) fn upkeep_failed(&self, found_by: &'static str) {
        self.storage_faults.get_or_create(&[("in", found_by)]).inc();
    }

    fn verdict(&self, game: GameId, status: Status, reason: Option<Reason>) -> Counter {
        let labels = [
            ("game", game.into()),
            ("status", status.name().into()),
            ("reason", reason.map_or("none", Reason::name).into()),
        ];
        self.verdicts.get_or_create_owned(&labels)
    }

    pub(crate) fn rules_faults(&self, game: &GameId) -> Counter {
        self.rules_faults.get_or_create_owned(&[("game", game.clone().into())])
    }

    pub(crate) fn count(&self, counts: impl Iterator<Item = Count>) {
        let mut paid = [0_u64; 4];
        // Finding a series costs more than all the rest, and most of a commit's verdicts are alike.
        let mut last_verdict = None;
        for count in counts {
            let counter = match count {
                Count::Verdict(game, status, reason) => {
                    if reason == Some(Reason::RulesFault) {
                        self.rules_faults(&game).inc();
                    }
                    let labels = (game, status, reason);
                    last_verdict.take_if(|(last, _)| *last != labels);
                    let find = || (labels.clone(), self.verdict(labels.0, status, reason));
                    last_verdict.get_or_insert_with(find).1.inc();
                    continue;
                }
                Count::Asset(name, amount) => {
                    self.rewards.get_or_create(&[("currency", name.into())]).inc_by(amount.unsigned_abs());
                    continue;
                }
                Count::Held(cause) => self.held.get_or_create_owned(&[("cause", cause)]),
                Count::Signal(name) => self.signals.get_or_create_owned(&[("name", name)]),
                Count::Undecodable => self.undecodable.clone(),
                Count::Reward(amounts) => {
                    paid = std::array::from_fn(|index| paid[index].wrapping_add_signed(amounts[index]));
                    continue;
                }
            };
            counter.inc();
        }
        for (currency, amount) in CURRENCIES.into_iter().zip(paid).filter(|&(_, amount)| amount > 0) {
            self.rewards.get_or_create(&[("currency", currency.into())]).inc_by(amount);
        }
    }

    /// The OpenMetrics text.
    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}
