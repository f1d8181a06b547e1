//! Follows one shard's log, with each player both as they were and as they would have been.

use std::collections::{BTreeMap, HashMap};

use umpire_core::{GameId, Instant, PlayerId, Refusal, SessionId};
use umpire_economy::{
    Account, Command, ConfigId, Configs, Event, Player, Settle,
    events::{Settlement, redo},
};
use umpire_ledger::Record;

use super::{
    Corrected, Trial, judging,
    report::{Refused, Report},
};

pub(super) struct Prediction<'a> {
    trial: &'a Trial<'a>,
    corrected: &'a Corrected,
    actual_configs: Configs,
    /// The same, and the one to try.
    configs: Configs,
    /// For each config that was in force, the one to try in its place. None means that it stands.
    tried: BTreeMap<(ConfigId, Option<Instant>), Option<ConfigId>>,
    players: HashMap<PlayerId, Twin>,
}

struct Twin {
    actual: Player,
    predicted: Account,
    /// Each session that may yet be settled or corrected, as it really started.
    sessions: HashMap<SessionId, judging::Started>,
}

impl<'a> Prediction<'a> {
    pub(super) fn new(trial: &'a Trial<'a>, corrected: &'a Corrected) -> Self {
        let mut prediction = Self {
            trial,
            corrected,
            actual_configs: Configs::default(),
            configs: Configs::default(),
            tried: BTreeMap::new(),
            players: HashMap::new(),
        };
        prediction.follow_configs();
        prediction
    }

    fn follow_configs(&mut self) {
        self.configs = self.actual_configs.clone();
        self.tried.clear();
    }

    /// Takes the records of some whole commits, so that no decision is cut in two.
    pub(super) fn take(&mut self, records: &[Record], report: &mut Report) -> anyhow::Result<()> {
        let is_one_decision = |first: &Record, next: &Record| {
            first.at == next.at && redo::is_same_decision(&first.event, &next.event)
        };
        for decision in records.chunk_by(is_one_decision) {
            let Record { at, player, event, .. } = &decision[0];
            if let Some(player) = player {
                let events: Vec<_> = decision.iter().map(|record| &record.event).collect();
                self.take_decision(player, *at, &events, report);
            } else if matches!(event, Event::Configured { .. } | Event::Applied(_)) {
                self.actual_configs.evolve(*at, event)?;
                self.follow_configs();
            }
        }
        Ok(())
    }

    fn take_decision(&mut self, player: &PlayerId, at: Instant, events: &[&Event], report: &mut Report) {
        let Self { trial, corrected, actual_configs, configs, tried, players } = self;
        let twin = players.entry(player.clone()).or_insert_with(|| Twin {
            actual: Player::default(),
            predicted: Account::new(player.clone(), corrected.players.contains(player)),
            sessions: HashMap::new(),
        });
        let id = events[0].entry();
        if let Event::Started(start) = events[0] {
            twin.sessions.insert(start.session, judging::Started::of(start));
        }
        match id.filter(|_| trial.span.holds(at)) {
            Some(id) => {
                actual_configs.select(at);
                configs.select(at);
                if let Some(config) = &trial.config {
                    // Applying a config leaves the keys of a scheduled change, such as a double-coins weekend, as they were.
                    let in_its_place =
                        *tried.entry((configs.current_id(), configs.ends_at(at))).or_insert_with(|| {
                            actual_configs
                                .under_scheduled(at, config)
                                .map(|config| configs.add(config.into()))
                        });
                    in_its_place.into_iter().for_each(|id| configs.force(id));
                    report.scheduled +=
                        u64::from(configs.ends_at(at).is_some() && matches!(events[0], Event::Started(_)));
                }
                let game = twin.sessions.get(&id).map(|started| started.setup.game().clone());
                let predicted = match twin.command(trial, actual_configs, (id, at), events, report) {
                    Redo::Decide(command) => twin.predicted.execute(configs, at, id, *command),
                    Redo::AsRecorded => Ok(twin.take_as_recorded(at, events)),
                    Redo::Nothing => Ok(Vec::new()),
                };
                let predicted = predicted.unwrap_or_else(|refusal| {
                    note_refusal(report, (id, at), player, game.as_ref(), events[0], refusal);
                    Vec::new()
                });
                if twin.is_dealt_otherwise(id) {
                    report.add_dealt_otherwise(events, &predicted);
                }
                report.add(player, game.as_ref(), trial.clock.date(at), events, &predicted);
            }
            None => drop(twin.take_as_recorded(at, events)),
        }
        events.iter().for_each(|event| twin.actual.evolve(at, event));

        let is_open = match events[0] {
            Event::Started(start) => trial.span.since.is_none_or(|since| since <= start.expires_at),
            event => event.is_before_replay(),
        };
        if let Some(id) = id.filter(|id| !is_open && !corrected.entries.contains(id)) {
            twin.predicted.entries.remove(&id);
            twin.sessions.remove(&id);
        }
    }
}

/// What the prediction does with a recorded decision.
enum Redo {
    Decide(Box<Command>),
    /// No config has a say in it.
    AsRecorded,
    /// Its session or transfer would have been refused.
    Nothing,
}

impl Twin {
    fn command(
        &self,
        trial: &Trial<'_>,
        actual_configs: &Configs,
        (id, at): (SessionId, Instant),
        events: &[&Event],
        report: &mut Report,
    ) -> Redo {
        let entry = self.predicted.entries.get(&id);
        let command = match (events[0], entry, self.sessions.get(&id)) {
            (Event::Started(start), ..) => {
                let mut command = redo::start(start);
                // The module that is tried has no number yet, and no config can have retired it.
                if judging::is_tried(trial, &start.setup) {
                    command.rules = u32::MAX;
                }
                Some(Command::Start(command))
            }
            // A prize depends on every other player, so it is not predicted.
            (event, ..) if event.prize().is_some() => None,
            (event, None, _) if event.transferred().is_none() => return Redo::Nothing,
            (Event::Committed(input), Some(entry), _) => redo::online_input(input, entry),
            (Event::Settled(settled), Some(entry), Some(started)) => {
                let verdict = judging::verdict(trial, entry, started, at, settled, report);
                let Settlement { inputs, claim, hidden_seed, save, .. } = settled.clone();
                report.has_saves |= save.is_some();
                let setup =
                    entry.session.as_ref().map_or(&started.setup, |session| &session.start.setup).clone();
                let started_at = entry.at;
                Some(Command::Settle(Settle {
                    summary: None,
                    save,
                    session: id,
                    setup,
                    started_at,
                    inputs,
                    claim,
                    hidden_seed,
                    verdict,
                }))
            }
            _ => redo::staff_command(events, &self.actual, actual_configs.current()),
        };
        command.map_or(Redo::AsRecorded, |command| Redo::Decide(Box::new(command)))
    }

    fn is_dealt_otherwise(&self, id: SessionId) -> bool {
        let predicted = self.predicted.entries.get(&id).and_then(|entry| entry.session.as_ref());
        predicted
            .zip(self.sessions.get(&id))
            .is_some_and(|(predicted, actual)| predicted.start.setup != actual.setup)
    }

    fn take_as_recorded(&mut self, at: Instant, events: &[&Event]) -> Vec<Event> {
        events.iter().for_each(|event| self.predicted.evolve(at, event));
        events.iter().map(|&event| event.clone()).collect()
    }
}

fn note_refusal(
    report: &mut Report,
    (session, at): (SessionId, Instant),
    player: &PlayerId,
    game: Option<&GameId>,
    event: &Event,
    Refusal { code, detail, .. }: Refusal,
) {
    let refused = Refused {
        session,
        player: player.clone(),
        at,
        kind: event.kind(),
        game: game.cloned(),
        code,
        detail,
    };
    match event {
        Event::Started(_) => report.refused_starts.add(code.name(), refused),
        _ => report.refused_changes.add(code.name(), refused),
    }
}
