//! Instructions to decode, deal and verify, counted by callgrind.

use std::{fs, path::Path, process::Command};

use anyhow::Context;

use crate::{figures::Figures, process::output};

/// A whole number of times round the example's replays.
const REPEATS: u32 = 160;

pub(crate) fn measure(build: &Path, figures: &mut Figures) -> anyhow::Result<()> {
    for (name, game) in [("rhythm_instructions", "rhythm"), ("bubble_instructions_per_shot", "bubble")] {
        // The run that verifies nothing counts the making of the replays, which is not the service's work.
        let ((_, set_up), (units, total)) = (count(build, game, 0)?, count(build, game, REPEATS)?);
        figures.add(name, (total - set_up) / units);
    }
    Ok(())
}

/// The replays or shots verified, and the instructions run.
fn count(build: &Path, game: &str, repeats: u32) -> anyhow::Result<(f64, f64)> {
    let profile = tempfile::NamedTempFile::new()?;
    let mut command = Command::new("valgrind");
    command.arg("--tool=callgrind").arg(format!("--callgrind-out-file={}", profile.path().display()));
    let printed =
        output(command.arg(build.join("examples/instructions")).args([game, &repeats.to_string()]))?;
    let profile = fs::read_to_string(profile.path())?;
    let total = profile
        .lines()
        .find_map(|line| line.strip_prefix("summary: "))
        .context("callgrind gave no summary")?;
    Ok((printed.split_whitespace().next().unwrap_or_default().parse()?, total.trim().parse()?))
}
