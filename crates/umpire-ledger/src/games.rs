//! The studio's published games. Their modules are events, so they reach every replica and every backup.

use umpire_core::{GameVersion, Instant, Refusal, names::same_name};
use umpire_economy::{Event, events::Note};

use crate::{Error, Ledger, Record};

impl Record {
    /// The version that this record publishes, if it is of that kind.
    pub fn game_version(&self) -> Option<&GameVersion> {
        if let Event::Published { version, .. } = &self.event { Some(version) } else { None }
    }
}

impl Ledger {
    /// Every `published` record, oldest first, without its file.
    pub fn published(&self) -> impl DoubleEndedIterator<Item = &Record> {
        self.views.games.iter().map(|(_, record)| record)
    }

    /// Adds a game's next version, whatever number `version` has. If its newest has this very module, nothing changes.
    /// Returns the version as it is recorded, and whether it is new.
    pub fn publish(
        &mut self,
        at: Instant,
        mut version: GameVersion,
        note: Note,
        file: Vec<u8>,
    ) -> Result<(GameVersion, bool), Error> {
        let note = note.checked()?;
        // Requests may name a game in any style, so two names that differ only in style would be one.
        let is_same_game = |other: &&GameVersion| same_name(version.game.name(), other.game.name());
        let newest = self.published().filter_map(Record::game_version).rfind(is_same_game);
        version.rules = match newest {
            None => 1,
            Some(newest) if newest.game != version.game => {
                let detail = format!("{} is too like {}, which is published", version.game, newest.game);
                return Err(Refusal::conflict(detail).into());
            }
            Some(newest) if newest.module == version.module => return Ok((newest.clone(), false)),
            Some(newest) => newest.rules + 1,
        };
        self.record(at, None, Event::Published { version: version.clone(), note, file })?;
        Ok((version, true))
    }

    /// The deflated file of the module with this hash.
    pub fn module_file(&self, hash: &str) -> Result<Vec<u8>, Error> {
        let is_wanted = |record: &Record| record.game_version().is_some_and(|version| version.module == hash);
        let found = self.views.games.iter().find(|(_, record)| is_wanted(record));
        let (position, _) =
            found.ok_or_else(|| Refusal::not_found("no module with that hash is published"))?;
        match self.stored(*position)?.record.event {
            Event::Published { file, .. } => Ok(file),
            _ => Err(Error::bad_projection("the list of published games")),
        }
    }
}
