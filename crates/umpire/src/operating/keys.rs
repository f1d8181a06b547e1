//! `umpire keys`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::json;
use umpire_ledger::Folder;
use umpire_service::KeyFile;

use crate::{exit::Refused, terminal};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the generations of keys, making the file for a new ledger. No secret is shown
    List(Place),
    /// Add a generation that is accepted but doesn't sign yet, to copy to every machine before rotating
    Stage(Place),
    /// Sign with the staged generation, or with a new one. Earlier ones are still accepted
    Rotate {
        #[command(flatten)]
        place: Place,
        /// After a leak: end every earlier generation at once, and with them all tokens and open sessions
        #[arg(long)]
        leaked: bool,
    },
    /// Give a ledger new keys, in place of a file that is lost for good. This ends all tokens and open sessions
    Replace(Place),
    /// Remove the generations that stopped signing long ago, and with them their tickets and tokens
    Retire {
        #[command(flatten)]
        place: Place,
        /// Hours since it stopped signing. Leave time for the ticket's life, and for replays that are still queued
        #[arg(long, value_name = "HOURS", default_value_t = 7 * 24)]
        older_than: u32,
    },
}

/// Where the keys file is.
#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub(crate) struct Place {
    /// The ledger's folder
    #[arg(long, value_name = "DIR", env = "UMPIRE_DATA")]
    data: Option<PathBuf>,
    /// The keys file, if it is not in that folder
    #[arg(long, value_name = "FILE", env = "UMPIRE_KEYS")]
    keys: Option<PathBuf>,
}

impl Place {
    fn path(&self) -> anyhow::Result<PathBuf> {
        Ok(self.keys.clone().map_or_else(|| KeyFile::path_for(&self.data.clone().unwrap_or_default()), Ok)?)
    }

    /// A folder may be given a token before its first start. A keys file that is named by itself must exist.
    pub(super) fn load_for_signing(&self) -> anyhow::Result<KeyFile> {
        if self.data.is_some() { self.load_or_create() } else { Ok(KeyFile::load(&self.path()?)?) }
    }

    fn load_or_create(&self) -> anyhow::Result<KeyFile> {
        Ok(KeyFile::load_or_create(&self.path()?, self.data.as_ref().map(Folder::new).as_ref())?)
    }

    fn replace_lost(&self) -> anyhow::Result<KeyFile> {
        let data = self.data.as_ref().context("say which ledger has lost its keys: --data DIR")?;
        Ok(KeyFile::replace_lost(&self.path()?, &Folder::new(data))?)
    }

    fn retire(&self, hours: u32) -> anyhow::Result<KeyFile> {
        let has_old_ones =
            KeyFile::load(&self.path()?)?.generations().iter().any(|(_, replaced_at)| replaced_at.is_some());
        ensure!(
            has_old_ones || hours > 0,
            Refused("no generation has stopped signing, so nothing was ended. After a leak, run `umpire keys rotate --leaked`".to_owned())
        );
        self.change(|keys| keys.retire(umpire_service::now() - 3_600_000 * i64::from(hours)))
    }

    fn change(&self, change: impl FnOnce(&mut KeyFile)) -> anyhow::Result<KeyFile> {
        let path = self.path()?;
        let mut keys = KeyFile::load(&path)?;
        change(&mut keys);
        keys.save(&path)?;
        Ok(keys)
    }
}

pub(super) fn run(command: Command, json: bool) -> anyhow::Result<()> {
    let keys = match command {
        Command::List(place) => place.load_or_create()?,
        Command::Stage(place) => place.change(KeyFile::stage)?,
        Command::Rotate { place, leaked: false } => place.change(KeyFile::rotate)?,
        Command::Rotate { place, leaked: true } => place.change(KeyFile::replace_all)?,
        Command::Replace(place) => place.replace_lost()?,
        Command::Retire { place, older_than } => place.retire(older_than)?,
    };
    let state = |id: u32| ["staged", "active", "accepted"][(keys.active().cmp(&id) as i8 + 1) as usize];
    let generations = keys.generations().into_iter();
    if json {
        let generations: Vec<_> =
            generations.map(|(id, at)| json!({"id": id, "state": state(id), "replaced_at": at})).collect();
        return terminal::print_json(&json!({"ledger": keys.ledger(), "generations": generations}));
    }
    terminal::print(format!("Keys of ledger {}", keys.ledger()))?;
    generations.into_iter().try_for_each(|(id, replaced_at)| {
        let replaced = replaced_at.and_then(|at| jiff::Timestamp::from_millisecond(at).ok());
        let replaced = replaced.map_or(String::new(), |at| format!(", signed until {at:.0}"));
        terminal::print(format!("  generation {id}: {}{replaced}", state(id)))
    })
}
