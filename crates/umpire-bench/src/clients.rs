//! What real clients send, from HTTP to receipt, against one real process.

use crate::{
    figures::{Figures, median},
    process::Umpire,
    songs::{Client, Songs},
};

/// The rate is the median of this many runs. Another binary takes turns with ours.
const TURNS: usize = 3;

pub(crate) fn measure(
    umpire: &Umpire,
    other: Option<&Umpire>,
    players: usize,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    let mut rates = Vec::new();
    let mut other_rates = Vec::new();
    for _ in 0..TURNS {
        rates.push(replays_per_second(umpire, Client::Npm, players)?);
        other_rates.extend(other.map(|other| replays_per_second(other, Client::Npm, players)).transpose()?);
    }
    figures.add("npm_per_second", median(rates.iter().map(|&(rate, _)| rate)));
    figures.add("npm_request_bytes", rates[0].1);
    if other.is_some() {
        figures.add("other_npm_per_second", median(other_rates.iter().map(|&(rate, _)| rate)));
    }
    // The JSON requests are ten times the size, and are all held in memory.
    let (rate, bytes) = replays_per_second(umpire, Client::FirstRelease, players / 2)?;
    figures.add("json_per_second", rate);
    figures.add("json_request_bytes", bytes);
    Ok(())
}

/// Also gives a request's mean bytes.
fn replays_per_second(umpire: &Umpire, client: Client, players: usize) -> anyhow::Result<(f64, f64)> {
    let scratch = umpire.scratch()?;
    let songs = Songs::new(scratch.path(), client, "")?;
    let config = scratch.path().join("umpire.toml");
    let (service, address) =
        umpire.serve(scratch.path(), &["--shards", "2", "--config", &config.to_string_lossy()])?;
    let measured = songs.replays_per_second(address, players)?;
    service.stop()?;
    umpire.audit(scratch.path())?;
    Ok(measured)
}
