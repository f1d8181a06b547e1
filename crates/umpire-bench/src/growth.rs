//! The ledger alone: how fast it settles verdicts, and how that, look-ups, memory and disk change as it grows.

use std::{os::unix::fs::MetadataExt, path::Path, thread, time::Instant};

use anyhow::Context;
use umpire_calls::Judged;
use umpire_economy::{Command, EntryState, PlayerAnswer};
use umpire_service::parts::Arrived;

use crate::{
    figures::Figures,
    load::{self, Pace},
    process::{self, Umpire},
    workload::{Open, PLAYERS, Play, Workload},
};

/// The rounds that are settled in one timed stretch. The first stretch makes the small ledger.
const SMALL: usize = 2;
const LOOKUPS: usize = 5_000;

pub(crate) fn measure(umpire: &Umpire, rounds: usize, figures: &mut Figures) -> anyhow::Result<()> {
    let scratch = umpire.scratch()?;
    let data = scratch.path();
    let mut workload = Workload::create(data)?;
    let (mut seconds, mut replay_bytes) = (Vec::new(), 0);
    for (size, until) in [("small", SMALL), ("large", rounds)] {
        let mut open = workload.open()?;
        while SMALL * seconds.len() < until {
            let plays = workload.start(&mut open, SMALL)?;
            replay_bytes += plays.iter().map(|play| play.replay.to_compact().len()).sum::<usize>();
            seconds.push(settle(&workload, &mut open, &plays)?);
            open.iter_mut().try_for_each(Open::seal)?;
        }
        drop(open);
        let sessions = (until * PLAYERS) as f64;
        figures.add(&format!("{size}_sessions"), sessions);
        figures.add(&format!("{size}_per_second"), (SMALL * PLAYERS) as f64 / seconds[seconds.len() - 1]);
        figures.add(&format!("{size}_disk_bytes_per_session"), disk_bytes(data)? / sessions);
        look_up(umpire, &workload, data, size, figures)?;
    }
    let sessions = (rounds * PLAYERS) as f64;
    figures.add("ledger_per_second", sessions / seconds.iter().sum::<f64>());
    figures.add("allowed_disk_bytes_per_session", 3.0 * replay_bytes as f64 / sessions + 500.0);
    figures.add("ledger_peak_mib", process::peak_mib(std::process::id())?);
    umpire.audit(data)
}

/// Judges the plays, and then times settling them: until every commit is synced and every projection written.
pub(crate) fn settle(workload: &Workload, shards: &mut [Open], plays: &[Play]) -> anyhow::Result<f64> {
    let mut queues = vec![Vec::new(); shards.len()];
    for play in plays {
        let (ticket, key) = workload.keys.open(&play.ticket)?;
        let hidden_seed = key.hidden_seed(&play.ticket);
        let inputs = play.replay.inputs.clone();
        let claim = play.replay.claim.clone();
        let judged =
            Arrived { ticket, hidden_seed, inputs, claim, at: play.arrived_at, needs_session: false }
                .judge(umpire_games::catalogue())?;
        queues[workload.shard_of(&judged.player)].push((judged, play));
    }
    let began = Instant::now();
    thread::scope(|scope| {
        let writers: Vec<_> =
            shards.iter_mut().zip(queues).map(|(shard, queue)| scope.spawn(|| write(shard, queue))).collect();
        writers.into_iter().try_for_each(|writer| writer.join().expect("a writer panicked"))
    })?;
    Ok(began.elapsed().as_secs_f64())
}

fn write(shard: &mut Open, queue: Vec<(Judged, &Play)>) -> anyhow::Result<()> {
    for (judged, play) in queue {
        let (game, mut state) = (judged.settle.setup.game().clone(), EntryState::default());
        for record in
            shard.execute(&judged.player, judged.arrived_at, Command::Settle(judged.settle))?.records
        {
            state.evolve(record.at, record.event);
        }
        play.check(&state.into_receipt(game, true).context("the session was not settled")?)?;
    }
    shard.finish()
}

/// Restarts the real service, and times look-ups of players that it has not yet read.
fn look_up(
    umpire: &Umpire,
    workload: &Workload,
    data: &Path,
    size: &str,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    let began = Instant::now();
    let (service, address) = umpire.serve(data, &[])?;
    figures.add(&format!("{size}_restart_seconds"), began.elapsed().as_secs_f64());
    let request = |player| {
        load::request(
            &format!("GET /v1/players/{}", workload.players[player]),
            &workload.token(player),
            0,
            &[],
        )
    };
    let run = load::send(address, Workload::shuffled(0).take(LOOKUPS).map(request).collect(), 1, Pace::Flat)?;
    for body in &run.bodies {
        anyhow::ensure!(serde_json::from_slice::<PlayerAnswer>(body)?.coins > 0, "a player was never paid");
    }
    figures.add(&format!("{size}_lookup_ms"), run.percentile_ms(50));
    service.stop()
}

/// The blocks that a folder takes.
pub(crate) fn disk_bytes(folder: &Path) -> anyhow::Result<f64> {
    walkdir::WalkDir::new(folder)
        .into_iter()
        .map(|entry| Ok(512.0 * entry?.metadata()?.blocks() as f64))
        .sum()
}
