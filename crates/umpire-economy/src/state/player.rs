//! What a player's events add up to.

use std::collections::{BTreeMap, BTreeSet};

use bincode::{Decode, Encode};
use umpire_core::{Choice, GameId, Given, Instant, JsonText, KnownPlayer, SessionId};
use umpire_games::economy::{Collection, Cost, Progress, ScoreTable, Unlock, WindUp};

use crate::{
    Amounts, Config, ConfigId, Day, Event, Meter, RequestKey,
    boards::PeriodKey,
    config::BoardRules,
    decide::reward_rules::OnceOnly,
    events::{Acceptance, Attempt, Payout, PlayCap, SaveChange, Start},
};

/// How many starts a player's state remembers for the life of their tickets, so that a repeat can be told. A busier
/// player's further starts are remembered only while they are open, and the ledger indexes their request ids.
const MOST_UNINDEXED: usize = 32;
const ATTEMPTS_KEPT_MS: i64 = 3_600_000;

/// One player's state. It doesn't grow with their history: a start is forgotten when its ticket ends, if not before.
#[derive(Debug, Clone, Default, PartialEq, Encode, Decode)]
pub struct Player {
    pub(crate) wallet: Amounts,
    pub(crate) levels_gained: u32,
    /// Nothing until it is first used, so that a new player's is the config's maximum.
    pub(crate) energy: Option<Meter>,
    pub(crate) day: Option<Day>,
    pub(crate) collection: Collection,
    pub(crate) best_scores: Vec<(ScoreTable, u32)>,
    pub(crate) completions: u64,
    pub(crate) buff: Option<WindUp>,
    /// A ban with no end lasts until `Instant::MAX`.
    pub(crate) frozen_until: Option<Instant>,
    pub(crate) recent: Vec<RecentStart>,
    /// When the last of the indexed starts expires.
    indexed_until: Option<Instant>,
    /// The games that they have started, apart from those that use the day's shared plays and have no cooldown.
    pub(crate) games: BTreeMap<GameId, GameHistory>,
    pub(crate) earned: Option<Earned>,
    /// The reward rules that pay once, and have.
    pub(crate) taken_once: BTreeSet<String>,
    attempts: Vec<Attempts>,
}

/// How often they have started a challenge in one period.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
struct Attempts {
    of: PeriodKey,
    ends_at: Option<Instant>,
    count: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Encode, Decode)]
pub(crate) struct GameHistory {
    pub(crate) last_started_at: Instant,
    /// The count against the game's own cap, if it has one.
    pub(crate) day: Option<Day>,
    pub(crate) save: Option<JsonText>,
    /// The last session to have had a say in the save, even if it left it as it was. None after staff have set it.
    saved_by: Option<SessionId>,
}

/// The assets that games paid on the last day that they paid any.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Earned {
    pub(crate) day: Day,
    pub(crate) assets: BTreeMap<String, i64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub(crate) struct RecentStart {
    pub(crate) session: SessionId,
    game: GameId,
    pub(crate) request: RequestKey,
    pub(crate) expires_at: Instant,
    pub(crate) open: Option<OpenSession>,
    is_indexed: bool,
}

/// What settling needs and a ticket doesn't say. Keeping it with the player spares a read of the log.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct OpenSession {
    pub rewarded: bool,
    pub(crate) config: ConfigId,
    /// The committed choices that were played.
    pub choices: Vec<Choice>,
    pub online_inputs: u32,
    /// The board that its start named, if that is a challenge.
    pub(crate) challenge: Option<Box<str>>,
}

impl OpenSession {
    /// A session that has just started.
    pub(crate) fn of(start: &Start) -> Self {
        let challenge = start.attempt.as_ref().map(|attempt| attempt.of.board.as_str().into());
        Self {
            rewarded: start.rewarded,
            config: start.config,
            choices: Vec::new(),
            online_inputs: 0,
            challenge,
        }
    }
}

impl RecentStart {
    /// Such a session is settled even if no replay comes.
    fn has_online_inputs(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.online_inputs > 0)
    }
}

impl Player {
    /// The coins, cash, XP, food and assets.
    pub fn wallet(&self) -> &Amounts {
        &self.wallet
    }

    /// The highest level that they have reached.
    pub fn level(&self) -> u32 {
        1 + self.levels_gained
    }

    /// Whether a ban is in force at `now`.
    pub fn is_frozen(&self, now: Instant) -> bool {
        self.frozen_until.is_some_and(|until| now < until)
    }

    /// When the ban that is in force at `now` ends by itself, if it does.
    pub fn ban_ends_at(&self, now: Instant) -> Option<Instant> {
        self.frozen_until.filter(|&until| now < until && until < Instant::MAX)
    }

    /// A session that is unsettled and recent.
    pub fn open_session(&self, session: SessionId) -> Option<&OpenSession> {
        self.recent.iter().rfind(|start| start.session == session)?.open.as_ref()
    }

    /// The sessions that can still be settled at `now`.
    pub(crate) fn open_sessions(&self, now: Instant) -> impl Iterator<Item = SessionId> {
        let open = self.recent.iter().filter(move |start| start.open.is_some() && now <= start.expires_at);
        open.map(|start| start.session)
    }

    /// How many of those are of one game.
    pub(crate) fn open_sessions_of(&self, game: &GameId, now: Instant) -> usize {
        self.recent
            .iter()
            .filter(|start| start.game == *game && start.open.is_some() && now <= start.expires_at)
            .count()
    }

    /// Their sessions of a game that expired after an online input, and are still to be settled.
    pub fn abandoned_sessions(&self, game: &GameId, now: Instant) -> Vec<SessionId> {
        let is_abandoned =
            |start: &&RecentStart| start.game == *game && start.expires_at < now && start.has_online_inputs();
        self.recent.iter().filter(is_abandoned).map(|start| start.session).collect()
    }

    /// Their save in a game, as it is stored. It is empty if they have none.
    pub fn save(&self, game: &GameId) -> JsonText {
        self.games.get(game).and_then(|game| game.save.clone()).unwrap_or_default()
    }

    /// Whether nothing has had a say in a game's save since this session did.
    pub fn was_last_saved_by(&self, game: &GameId, session: SessionId) -> bool {
        self.games.get(game).is_some_and(|game| game.saved_by == Some(session))
    }

    /// What a game's rules may be given of them, for a start at `now`. `reads` are the assets that the rules may see.
    pub fn given(&self, game: &GameId, reads: &[String], now: Instant, config: &Config) -> Given {
        let assets = reads.iter().map(|name| (name.clone(), self.wallet.named(name))).collect();
        let player = KnownPlayer { save: self.save(game), level: self.level(), assets };
        Given { player: Some(player), day: config.day.number_at(now) }
    }

    /// How many more times they may start a challenge in a period, if there is a limit.
    pub fn attempts_left(&self, period: &PeriodKey, rules: &BoardRules) -> Option<u32> {
        let used =
            self.attempts.iter().find(|attempts| attempts.of == *period).map_or(0, |attempts| attempts.count);
        rules.attempts.map(|most| most.saturating_sub(used))
    }

    fn attempts_mut(&mut self, period: &PeriodKey) -> Option<&mut u32> {
        self.attempts.iter_mut().find(|attempts| attempts.of == *period).map(|attempts| &mut attempts.count)
    }

    /// How many starts it remembers, which is most of its size.
    pub fn remembered_starts(&self) -> usize {
        self.recent.len()
    }

    /// Whether the ledger must index the request id of their latest start.
    pub fn is_last_start_indexed(&self) -> bool {
        self.recent.last().is_some_and(|start| start.is_indexed)
    }

    /// Whether a start at `now` could repeat one that only the ledger's index has.
    pub fn has_indexed_starts(&self, now: Instant) -> bool {
        self.indexed_until >= Some(now)
    }

    /// Takes in one of this player's events, which happened `at`.
    pub fn evolve(&mut self, at: Instant, event: &Event) {
        if let Some(amounts) = event.wallet_change() {
            self.wallet.add(amounts);
        }
        self.energy = event.change().and_then(|change| change.energy_after).or(self.energy);
        if let Some(SaveChange { game, after, .. }) = event.save() {
            let game = self.games.entry(game.clone()).or_default();
            game.save = after.clone().or(game.save.take());
            game.saved_by = event.entry();
        }
        match event {
            Event::Started(start) => self.start(at, start),
            Event::Committed(input) => {
                if let Some(Some(open)) = self.open_mut(input.session) {
                    open.online_inputs += 1;
                }
            }
            Event::Moved { session, choices, played } => {
                if let Some(Some(open)) = self.open_mut(*session) {
                    open.choices = choices.iter().copied().take(usize::from(*played)).collect();
                }
            }
            Event::Settled(settlement) => {
                self.close(settlement.session);
                self.advance(&settlement.progress);
            }
            Event::Accepted(Acceptance { progress, .. }) => self.advance(progress),
            Event::Paid { payout, .. } => {
                self.count_towards_limits(payout);
                self.wind_up(payout.buff);
            }
            Event::Held { payout, .. } => self.count_towards_limits(payout),
            Event::Unlocked { unlock, .. } => self.unlock(unlock),
            Event::Granted(grant) | Event::Transacted(grant) => self.bring_in(&grant.progress),
            Event::Reversed(reversal) => {
                self.buff = self.buff.filter(|&buff| Some(buff) != reversal.buff);
                reversal.items.iter().for_each(|item| self.collection.remove_one(item));
            }
            Event::Reinstated(reinstatement) => {
                self.wind_up(reinstatement.buff);
                reinstatement.items.iter().for_each(|item| self.unlock(item));
            }
            Event::Refunded(refund) => {
                self.set_days(refund.day_after, refund.game_day_after.as_ref());
                self.close(refund.session);
                if let Some(count) =
                    refund.attempt.as_ref().and_then(|attempt| self.attempts_mut(&attempt.of))
                {
                    *count = count.saturating_sub(1);
                }
            }
            Event::Undone(undo) => self.set_days(undo.day_after, undo.game_day_after.as_ref()),
            Event::UnlocksTaken(change) | Event::UnlocksReturned(change) => {
                self.set_achievements(*change.after.clone());
            }
            Event::Frozen(freeze) => self.frozen_until = Some(freeze.until.unwrap_or(Instant::MAX)),
            Event::Unfrozen { .. } => self.frozen_until = None,
            Event::ClocksReset { today, .. } => self.reset_clocks(at, *today),
            Event::Spent(_)
            | Event::Flagged { .. }
            | Event::Reviewed { .. }
            | Event::Configured { .. }
            | Event::Applied(_)
            | Event::TookOver { .. }
            | Event::Published { .. }
            | Event::Erased { .. }
            | Event::Redacted { .. }
            | Event::Noted { .. }
            | Event::SaveSet { .. }
            | Event::Revoked { .. }
            | Event::LimitUsed { .. }
            | Event::Restored { .. }
            | Event::AccessRecorded(_)
            | Event::Named { .. }
            | Event::ChallengeOpened(_)
            | Event::PeriodClosed(_)
            | Event::Ranked(_)
            | Event::PrizePaid(_)
            | Event::PrizeHeld(_)
            | Event::PrizeReversed(_)
            | Event::TableAwarded(_)
            | Event::Undecodable { .. } => {}
        }
    }

    fn start(&mut self, at: Instant, start: &Start) {
        if let Some(charge) = &start.charge {
            self.energy = Some(charge.energy_after);
            self.day = Some(charge.day_after);
        }
        if umpire_games::game(start.setup.game()).cost() != Cost::SharedPlays {
            let game = self.games.entry(start.setup.game().clone()).or_default();
            game.last_started_at = at;
            if let Some(PlayCap::Game { day_after }) = start.cap {
                game.day = Some(day_after);
            }
        }
        let &Start { session, request, expires_at, .. } = start;
        self.recent.retain(|earlier| at <= earlier.expires_at || earlier.has_online_inputs());
        // Starts reach a shard a little out of order, so a period is remembered for a while after its end.
        self.attempts.retain(|attempts| attempts.ends_at.is_none_or(|end| at < end + ATTEMPTS_KEPT_MS));
        if let Some(Attempt { of, ends_at, .. }) = start.attempt.as_deref() {
            match self.attempts_mut(of) {
                Some(count) => *count = count.saturating_add(1),
                None => self.attempts.push(Attempts { of: of.clone(), ends_at: *ends_at, count: 1 }),
            }
        }
        let open = Some(OpenSession::of(start));
        let is_indexed = self.recent.len() >= MOST_UNINDEXED;
        self.indexed_until = self.indexed_until.max(is_indexed.then_some(expires_at));
        self.recent.push(RecentStart {
            session,
            game: start.setup.game().clone(),
            request,
            expires_at,
            open,
            is_indexed,
        });
    }

    /// Forgets whatever is dated after `now`.
    pub(crate) fn reset_clocks(&mut self, now: Instant, today: Day) {
        let game_days = self.games.values_mut().map(|game| &mut game.day);
        for day in game_days.chain([&mut self.day]).flatten().filter(|day| day.number > today.number) {
            *day = today;
        }
        for game in self.games.values_mut().filter(|game| game.last_started_at > now) {
            game.last_started_at = 0;
        }
        self.earned.take_if(|earned| earned.day.number > today.number);
        self.energy = self.energy.map(|meter| Meter { since: meter.since.min(now), ..meter });
        self.buff.take_if(|buff| buff.started_at > now);
    }

    fn open_mut(&mut self, session: SessionId) -> Option<&mut Option<OpenSession>> {
        self.recent.iter_mut().rfind(|start| start.session == session).map(|start| &mut start.open)
    }

    fn close(&mut self, session: SessionId) {
        let Some(index) = self.recent.iter().rposition(|start| start.session == session) else { return };
        if self.recent[index].is_indexed {
            self.recent.remove(index);
        } else {
            self.recent[index].open = None;
        }
    }

    fn set_days(&mut self, day: Option<Day>, game_day: Option<&(GameId, Day)>) {
        self.day = day.or(self.day);
        if let Some((game, day)) = game_day {
            self.games.entry(game.clone()).or_default().day = Some(*day);
        }
    }

    /// Takes in progress that was made elsewhere, whose levels pay no first-clear bonus.
    pub(crate) fn bring_in(&mut self, progress: &Progress) {
        self.advance(progress);
        for &(level, _) in &progress.stars {
            self.collection.take_first_clear(level);
        }
    }

    pub(crate) fn advance(&mut self, progress: &Progress) {
        self.completions = self.completions.saturating_add(progress.completions);
        if let Some((table, score)) = &progress.score {
            match self.best_scores.binary_search_by(|(other, _)| other.cmp(table)) {
                Ok(index) => self.best_scores[index].1 = self.best_scores[index].1.max(*score),
                Err(index) => self.best_scores.insert(index, (table.clone(), *score)),
            }
        }
        for &(level, stars) in &progress.stars {
            self.collection.clear(level, stars);
        }
    }

    pub(crate) fn count_towards_limits(&mut self, payout: &Payout) {
        payout.once_only().into_iter().for_each(|(reward, _)| self.take_once(reward));
        if let Some(day) = payout.day {
            let today = self.earned.take().filter(|earned| earned.day.number == day.number);
            let mut assets = today.map(|earned| earned.assets).unwrap_or_default();
            for (asset, &amount) in &payout.amounts.assets {
                let sum = assets.entry(asset.clone()).or_default();
                *sum = sum.saturating_add(amount);
            }
            self.earned = Some(Earned { day, assets });
        }
    }

    pub(crate) fn take_once(&mut self, reward: OnceOnly) {
        match reward {
            OnceOnly::FirstClear { level } => self.collection.take_first_clear(level),
            OnceOnly::Rule(identity) => drop(self.taken_once.insert(identity)),
        }
    }

    pub(crate) fn has_taken(&self, reward: &OnceOnly) -> bool {
        match reward {
            OnceOnly::FirstClear { level } => self.collection.has_taken_first_clear(*level),
            OnceOnly::Rule(identity) => self.taken_once.contains(identity),
        }
    }

    fn wind_up(&mut self, buff: Option<WindUp>) {
        self.buff = self.buff.into_iter().chain(buff).max_by_key(|buff| buff.started_at);
    }

    pub(crate) fn unlock(&mut self, unlock: &Unlock) {
        match unlock {
            Unlock::Level(level) => self.levels_gained = self.levels_gained.max(level.saturating_sub(1)),
            other => self.collection.add(other),
        }
    }
}
