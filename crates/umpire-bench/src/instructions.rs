//! Instructions and allocations for one replay: in the engines alone, and in the whole service.

use std::{env, path::Path, process::Command};

use crate::{
    bare_server,
    callgrind::{self, Counts},
    figures::Figures,
    load::{self, Pace},
    process::{self, Umpire, output},
    songs::{Client, Songs},
};

/// A whole number of times round the example's replays.
const REPEATS: u32 = 160;
const PLAYERS: usize = 4_000;
/// Under callgrind the service is slow, and more would time out.
const CONNECTIONS: usize = 200;

/// Decoding, dealing and verifying.
pub(crate) fn of_engines(build: &Path, figures: &mut Figures) -> anyhow::Result<()> {
    let profile = tempfile::NamedTempFile::new()?;
    let count = |game: &str, repeats: u32| {
        let mut example = Command::new(build.join("examples/instructions"));
        let printed =
            output(&mut callgrind::wrap(example.args([game, &repeats.to_string()]), profile.path()))?;
        let verified: f64 = printed.split_whitespace().next().unwrap_or_default().parse()?;
        anyhow::Ok((verified, Counts::read(profile.path())?))
    };
    for (name, game) in [("rhythm_instructions", "rhythm"), ("bubble_instructions_per_shot", "bubble")] {
        // The run that verifies nothing counts the making of the replays, which is not the service's work.
        let (_, set_up) = count(game, 0)?;
        let (verified, total) = count(game, REPEATS)?;
        figures.add(name, total.each(set_up, verified).instructions);
    }
    Ok(())
}

/// All that a process does for the npm client's song, beside a bare server that gets the same requests.
pub(crate) fn of_service(
    umpire: &Umpire,
    other: Option<&Umpire>,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    let mut add = |name: &str, counts: Counts| {
        figures.add(&format!("{name}_instructions"), counts.instructions);
        figures.add(&format!("{name}_allocations"), counts.allocations);
    };
    let (counts, requests) = paid_song(umpire)?;
    add("song", counts);
    add("bare_hyper", bare_server(&requests)?.each(bare_server(&[])?, PLAYERS as f64));
    if let Some(other) = other {
        add("other_song", paid_song(other)?.0);
    }
    Ok(())
}

/// Also returns the requests.
fn paid_song(umpire: &Umpire) -> anyhow::Result<(Counts, Vec<Vec<u8>>)> {
    let (starts_only, _) = whole_life(umpire, false)?;
    let (with_replays, requests) = whole_life(umpire, true)?;
    Ok((with_replays.each(starts_only, PLAYERS as f64), requests))
}

/// A service from its start to a clean stop. Every player starts a song, and then may send it.
fn whole_life(umpire: &Umpire, sends_replays: bool) -> anyhow::Result<(Counts, Vec<Vec<u8>>)> {
    let scratch = umpire.scratch()?;
    let songs = Songs::with_pool(scratch.path(), Client::Npm, "", PLAYERS)?.on_connections(CONNECTIONS);
    let config = scratch.path().join("umpire.toml");
    let serve =
        umpire.serve_command(scratch.path(), &["--shards", "2", "--config", &config.to_string_lossy()]);
    // It is kept, for `callgrind_annotate`.
    let profile =
        umpire.program().with_extension(if sends_replays { "songs.callgrind" } else { "starts.callgrind" });
    let (service, address) = process::listening(&mut callgrind::wrap(&serve, &profile))?;
    let (requests, _) = songs.submissions(address, PLAYERS)?;
    let sent = if sends_replays { requests.clone() } else { Vec::new() };
    songs.check(0, &load::send(address, sent, CONNECTIONS, Pace::Flat)?)?;
    service.stop()?;
    umpire.audit(scratch.path())?;
    Ok((Counts::read(&profile)?, requests))
}

fn bare_server(requests: &[Vec<u8>]) -> anyhow::Result<Counts> {
    let profile = tempfile::NamedTempFile::new()?;
    let mut serve = Command::new(env::current_exe()?);
    let (server, address) =
        process::listening(&mut callgrind::wrap(serve.arg(bare_server::ARGUMENT), profile.path()))?;
    load::send(address, requests.to_vec(), CONNECTIONS, Pace::Flat)?;
    server.stop()?;
    Counts::read(profile.path())
}
