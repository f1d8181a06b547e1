//! What real clients send, from HTTP to receipt, against one real process.

use crate::{
    figures::Figures,
    process::Umpire,
    songs::{Client, Songs},
};

pub(crate) fn measure(umpire: &Umpire, players: usize, figures: &mut Figures) -> anyhow::Result<()> {
    // The JSON requests are ten times the size, and are all held in memory.
    for (name, client, players) in
        [("npm", Client::Npm, players), ("json", Client::FirstRelease, players / 2)]
    {
        let scratch = umpire.scratch()?;
        let songs = Songs::new(scratch.path(), client, "")?;
        let config = scratch.path().join("umpire.toml");
        let (service, address) =
            umpire.serve(scratch.path(), &["--shards", "2", "--config", &config.to_string_lossy()])?;
        let (rate, bytes) = songs.replays_per_second(address, players)?;
        figures.add(&format!("{name}_per_second"), rate);
        figures.add(&format!("{name}_request_bytes"), bytes);
        service.stop()?;
        umpire.audit(scratch.path())?;
    }
    Ok(())
}
