//! Replays from HTTP to receipt, against one real process.

use std::net::SocketAddr;

use umpire_core::Submission;

use crate::{
    figures::Figures,
    load::{self, Pace, Run},
    process::{self, Umpire},
    workload::{PLAYERS, Play, Workload},
};

pub(crate) const CONNECTIONS: usize = 1_000;

/// Sends `rounds` as fast as they are taken, and then half as many at half that rate, which takes as long.
pub(crate) fn measure(umpire: &Umpire, rounds: usize, figures: &mut Figures) -> anyhow::Result<()> {
    rlimit::increase_nofile_limit(2 * CONNECTIONS as u64)?;
    let scratch = umpire.scratch()?;
    let mut workload = Workload::create(scratch.path())?;
    let plays = workload.start(&mut workload.open()?, rounds + rounds / 2)?;
    let (flat_out, paced) = plays.split_at(rounds * PLAYERS);

    let (service, address) = umpire.serve(scratch.path(), &[])?;
    let top = flat_out.len() as f64 / submit(&workload, address, flat_out, Pace::Flat)?.seconds;
    figures.add("http_per_second", top);
    let run = submit(&workload, address, paced, Pace::PerSecond(top / 2.0))?;
    figures.add("http_p50_ms", run.percentile_ms(50));
    figures.add("http_p99_ms", run.percentile_ms(99));
    figures.add("http_peak_mib", process::peak_mib(service.0.id())?);
    service.stop()?;
    umpire.audit(scratch.path())
}

pub(crate) fn submit(
    workload: &Workload,
    address: SocketAddr,
    plays: &[Play],
    pace: Pace,
) -> anyhow::Result<Run> {
    let request = |play: &Play| {
        let submission = Submission {
            ticket: play.ticket.to_text(),
            inputs: play.replay.inputs.clone(),
            claim: play.replay.claim.clone(),
        };
        load::request(
            "POST /v1/replays",
            &workload.token(play.player),
            play.arrived_at,
            &submission.to_compact(),
        )
    };
    let run = load::send(address, plays.iter().map(request).collect(), CONNECTIONS, pace)?;
    plays.iter().zip(&run.bodies).try_for_each(|(play, body)| play.check(&serde_json::from_slice(body)?))?;
    Ok(run)
}
