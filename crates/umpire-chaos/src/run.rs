//! A run's phases: faults under load, one shard down, and the reckoning.

use std::{
    collections::BTreeSet,
    fs::File,
    io::BufReader,
    path::Path,
    sync::atomic::Ordering,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use fastrand::Rng;

use crate::{
    Options,
    check::{self, Amounts, Books, Heard, Told, ToldReplay},
    cluster::{Cluster, Members, Tokens},
    faults::{Pauses, Round},
    feed::Feed,
    isolation,
    limit::Limit,
    load::{Line, Load, Request},
};

/// How long the queues get to empty before a replay that is still unsettled counts as lost.
const DRAIN: Duration = Duration::from_secs(90);
const CASES_SHOWN: usize = 5;
/// So that gateways and workers have faults for as long as the ledger processes do.
const REPEATS: usize = 3;

pub(crate) fn run(options: &Options, folder: &Path, limit: &Limit) -> anyhow::Result<()> {
    let cluster = &Cluster::new(options, folder, limit)?;
    let (tokens, mut members) = (Tokens::load(&cluster.keys())?, cluster.start_all()?);
    let mut rng = Rng::with_seed(options.seed);
    let (mut fault_rng, load) = (rng.fork(), &Load::new(cluster, &tokens, options, &mut rng));

    load.publish()?;

    let mut rates = Vec::new();
    let mut pauses = Pauses::default();
    let (mut feed, token) = (Feed::default(), tokens.sign("chaos", "admin"));
    thread::scope(|scope| {
        scope.spawn(|| limit.note(feed.follow(load, &token)));
        let league_rng = rng.fork();
        scope.spawn(move || limit.note(load.league(league_rng)));
        for number in 0..options.clients as usize {
            let rng = rng.fork();
            scope.spawn(move || limit.note(load.client(number, rng)));
        }
        limit.note(break_things(options, cluster, &mut members, load, &mut fault_rng, &mut pauses).and_then(
            |()| {
                if !options.short {
                    rates = isolation::measure(cluster, &mut members, load)?;
                }
                Ok(())
            },
        ));
        load.finishing.store(true, Ordering::Relaxed);
    });
    limit.check()?;
    for isolation::Rates { fault, usual, during } in &rates {
        println!(
            "With a ledger process {fault}, the other shards paid {during:.0} sessions a second, against {usual:.0}: {:.0}%",
            100.0 * during / usual
        );
    }

    let were_short = pauses.report();
    reckon(cluster, load, &token, feed)?;
    members.check_alive()?;
    // The short run has a debug build, and may share its machine, so its times say nothing.
    if !options.short {
        were_short?;
    }
    ensure!(
        rates.iter().all(isolation::Rates::hold_up),
        "one shard's outage more than halved the others' rate"
    );
    Ok(())
}

fn break_things(
    options: &Options,
    cluster: &Cluster,
    members: &mut Members,
    load: &Load,
    rng: &mut Rng,
    pauses: &mut Pauses,
) -> anyhow::Result<()> {
    let (limit, sessions) = (cluster.limit, || load.sessions.load(Ordering::Relaxed));
    let mut draw = || Round::draw(rng, if options.short { 1 } else { REPEATS });
    let mut next = draw();
    if options.sample {
        next.keep_a_sample();
    }
    let in_round = next.count();
    let rounds = options.faults.div_ceil(in_round) as u64;
    limit.until("the first session", || Ok((sessions() > 0).then_some(())))?;
    for round in 1..=rounds {
        std::mem::replace(&mut next, draw()).inflict(cluster, members, load, pauses)?;
        // Each round has its share of the sessions.
        while sessions() < options.sessions * round / rounds {
            limit.sleep(Duration::from_millis(100))?;
        }
        println!(
            "{:7.1} s  round {round} of {rounds} is over, with {} sessions",
            limit.seconds(),
            sessions()
        );
    }
    println!("\nFaults: {}, over {} sessions", rounds * in_round as u64, sessions());
    println!(
        "Processes that gave up starting, and were started again: {}",
        cluster.failed_starts.load(Ordering::Relaxed)
    );
    Ok(())
}

/// Checks the ledger, now that the clients have stopped.
fn reckon(cluster: &Cluster, load: &Load, token: &str, mut feed: Feed) -> anyhow::Result<()> {
    let mut told = std::mem::take(&mut *load.told.lock().expect("no holder panics"));
    let line = Line::new(load, 0);
    let get = |path: String| line.ask(&Request { token, now: None, path: &path, body: None }, &[200, 404]);

    let began = Instant::now();
    for replay in told.replays.iter().filter(|replay| replay.heard == Heard::Queued) {
        while began.elapsed() < DRAIN
            && get(format!("/v1/sessions/{}", replay.session))?.body["status"] == "open"
        {
            cluster.limit.sleep(Duration::from_millis(200))?;
        }
    }
    for player in told.transfers.iter().map(|transfer| &transfer.player).collect::<BTreeSet<_>>() {
        told.wallets.push((player.clone(), Amounts::of(&get(format!("/v1/players/{player}"))?.body)));
    }
    let url = cluster.gateway(0).context("the first gateway is down")?;
    let ledger = |command| cluster.run(command, &["ledger", command, "--url", &url, "--token", token]);
    let export = ledger("export")?;
    let books = Books::read(BufReader::new(File::open(&export)?))?;

    println!("Requests sent again: {}", load.retries.load(Ordering::Relaxed));
    let coverage = describe(&told, cluster.sealed_shards());
    println!("Events in the ledger: {}", books.events);
    let findings = check::check(&told, &books).0;
    for (breach, cases) in &findings {
        println!("{breach:?}: {}, such as", cases.len());
        cases.iter().take(CASES_SHOWN).for_each(|case| println!("  {case}"));
    }
    ensure!(findings.is_empty(), "the ledger and what clients were told disagree");
    println!(
        "Nothing was lost or paid twice, no cap was exceeded, each prize was paid once, and every wallet is the sum of its events."
    );
    feed.follow(load, token)?;
    feed.check(BufReader::new(File::open(&export)?))?;
    println!("The feed gave every event once, and in order.");
    ledger("audit")?;
    println!("The audit is clean.");
    cluster.nats.await_last_commits(cluster.limit)?;
    println!("Every NATS server has each shard's last commit.");
    coverage
}

/// Prints what was checked. Fails if the run never met one of the cases, as its passing would then say nothing.
fn describe(told: &Told, sealed_shards: usize) -> anyhow::Result<()> {
    let sessions = told.replays_by_session();
    let sessions_with =
        |test: fn(&[&ToldReplay]) -> bool| sessions.values().filter(|replays| test(replays)).count();
    let answers = |test: fn(&Heard) -> bool| told.replays.iter().filter(|replay| test(&replay.heard)).count();
    let practice: BTreeSet<_> =
        told.starts.iter().filter(|start| !start.rewarded).map(|start| &start.session).collect();
    let counts = [
        ("Players", told.wallets.len()),
        ("Sessions", sessions.len()),
        ("  started past the daily cap", practice.len()),
        ("  with a forged score", sessions_with(|replays| replays[0].forged)),
        ("  with a second replay", sessions_with(|replays| replays.len() > 1)),
        (
            "  answered 202, and never sent again",
            sessions_with(|replays| matches!(replays, [only] if only.heard == Heard::Queued)),
        ),
        ("Receipts", answers(|heard| matches!(heard, Heard::Receipt(_)))),
        ("Conflicting replays refused", answers(|heard| *heard == Heard::Conflict)),
        ("Wind moves", told.moves.len()),
        ("Grants, spends and transactions", told.transfers.len()),
        ("Periods of a board, closed among the faults", told.periods.len()),
        ("Shards that have sealed", sealed_shards),
    ];
    counts.iter().for_each(|(what, count)| println!("{what}: {count}"));
    let missing = counts.iter().find(|(_, count)| *count == 0);
    missing
        .map_or(Ok(()), |(what, _)| Err(anyhow::anyhow!("the run was too small to check: {}", what.trim())))
}
