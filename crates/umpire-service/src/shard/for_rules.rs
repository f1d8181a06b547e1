//! The calls of whoever runs a module's rules: what the rules need to read, and the changes that they lead to.
//!
//! The rules run between the two, and elsewhere. So each change is refused as stale unless what was read still holds.

use umpire_calls::{
    CommitInput, Done, PlayerState, ReadPlayer, ReadSession, SessionState, StartByRules, Started,
};
use umpire_core::{GameId, JsonText, PlayerId, Refusal};
use umpire_economy::{Command, CommitCommand, Entry, Event, check_is_current, events::SaveChange};
use umpire_ledger::{Reader, Record};

use super::{
    commands::answered_by_writer,
    core::Failure,
    handle::{Answer, Shard, Writer},
    sessions::no_session,
};

impl Writer<'_> {
    fn read_player(
        &mut self,
        ReadPlayer { player, game, reads, now }: ReadPlayer,
    ) -> Result<PlayerState, Failure> {
        let abandoned = self.ledger().player(&player)?.map(|player| player.abandoned_sessions(&game, now));
        let given = self.ledger().given(&player, &game, &reads, now)?;
        Ok(PlayerState { given, abandoned: abandoned.unwrap_or_default() })
    }

    fn start_by_rules(
        &mut self,
        StartByRules { start, read, opening }: StartByRules,
    ) -> Result<Started, Failure> {
        let reads = Vec::from_iter(read.player.iter().flat_map(|player| player.assets.keys().cloned()));
        check_is_current(self.ledger().given(&start.player, start.setup.game(), &reads, start.now)? == read)?;
        if opening.is_none() && !self.is_repeat(&start)? {
            return Ok(Started { answer: None });
        }
        Ok(Started { answer: Some(self.start_with(start, opening.unwrap_or_default())?) })
    }

    fn state_of(&mut self, entry: &Entry) -> Result<SessionState, Failure> {
        self.ledger().check_not_erased(&entry.player)?;
        let session = entry.as_session()?;
        let (_, hidden_seed) = self.seal(&entry.player, entry.at, &session.start)?;
        let save = self.save_of(&entry.player, session.start.setup.game())?;
        let (id, game) = (session.start.session, session.start.setup.game());
        let is_last =
            self.ledger().player(&entry.player)?.is_some_and(|player| player.was_last_saved_by(game, id));
        let rejection =
            entry.state.settled.as_ref().filter(|(_, settled)| is_last && settled.verdict.reason.is_some());
        let change = rejection.and_then(|(_, settled)| settled.save.as_deref());
        let save_before_rejection =
            change.filter(|change| change.after.as_ref() == Some(&save)).map(|change| change.before.clone());
        let online = session.online.iter().cloned().map(Event::Committed);
        let events = [Event::Started(session.start.clone())].into_iter().chain(online);
        let record = |event| Record { seq: 0, at: entry.at, player: Some(entry.player.clone()), event };
        Ok(SessionState { records: events.map(record).collect(), hidden_seed, save, save_before_rejection })
    }

    fn commit_input(&mut self, call: CommitInput) -> Result<Done, Failure> {
        let CommitInput { player, now, session, earlier, inputs, verb, reply } = call;
        let command = CommitCommand { session, earlier, inputs, verb, reply };
        self.carry_out(&player, now, Command::Commit(command), false).map(|_| Done {})
    }

    fn save_of(&mut self, player: &PlayerId, game: &GameId) -> Result<JsonText, Failure> {
        Ok(self.ledger().player(player)?.map(|player| player.save(game)).unwrap_or_default())
    }

    /// Refuses what `settle` came to, if the save has changed since it ran.
    pub(super) fn check_save(
        &mut self,
        player: &PlayerId,
        change: Option<&SaveChange>,
    ) -> Result<(), Failure> {
        let Some(SaveChange { game, before, .. }) = change else { return Ok(()) };
        Ok(check_is_current(self.save_of(player, game)? == *before)?)
    }
}

answered_by_writer!(StartByRules => start_by_rules, CommitInput => commit_input);

// These two needn't wait for a commit, as the change that follows checks what they read.

impl Answer for ReadPlayer {
    async fn answer(self, shard: &Shard) -> Result<PlayerState, Refusal> {
        shard.on_writer_early(|writer| writer.read_player(self), |_| true).await
    }
}

impl Answer for ReadSession {
    async fn answer(self, shard: &Shard) -> Result<SessionState, Refusal> {
        let id = self.session;
        let if_recent = move |writer: &mut Writer<'_>| {
            let cursor = writer.ledger().entry_cursor(id)?;
            if writer.ledger().is_sealed(cursor) {
                return Ok(None);
            }
            let entry = writer.entry(Some(id))?;
            writer.state_of(&entry).map(Some)
        };
        // A reply may be told from what is read here, so an online input must first be durable.
        let has_no_inputs =
            |state: &Option<SessionState>| state.as_ref().is_some_and(|state| state.records.len() == 1);
        if let Some(state) = shard.on_writer_early(if_recent, has_no_inputs).await? {
            return Ok(state);
        }
        // Any player may name an old session, and the archive may be slow.
        let locate = move |writer: &mut Writer<'_>| Ok(writer.ledger().entry_cursor(id)?);
        let entry = shard.read_from(locate, Reader::entry).await?.ok_or_else(|| no_session(Some(id)))?;
        shard.on_writer(move |writer| writer.state_of(&entry)).await
    }
}
