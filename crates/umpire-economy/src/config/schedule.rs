//! The configs that a ledger has run under, and which one is in force when.
//!
//! A change is either a whole config or a patch. At any moment, one whole config is in force, under the patches that
//! began after it and have not ended.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use umpire_core::{Instant, Refusal};

use crate::{Config, ConfigId, ConfigPatch, Event, boards::Calendar};

/// One change, and when it is in force.
#[derive(Debug, Clone)]
struct Term {
    id: ConfigId,
    recorded_at: Instant,
    from: Option<Instant>,
    until: Option<Instant>,
    /// Whether a process brought it as it started, and not staff.
    is_from_file: bool,
    patch: Option<Arc<ConfigPatch>>,
}

impl Term {
    fn begins(&self) -> Instant {
        self.from.unwrap_or(self.recorded_at)
    }

    fn covers(&self, now: Instant) -> bool {
        self.from.is_none_or(|from| from <= now) && self.until.is_none_or(|until| now < until)
    }

    /// Whether it is scheduled for these times. No change reaches into the past, so once it has begun they have no `from`.
    fn is_for(&self, now: Instant, from: Option<Instant>, until: Option<Instant>) -> bool {
        from.or(until).is_some() && (self.from.filter(|&from| from > now), self.until) == (from, until)
    }

    /// Whether this stays in force over one that comes later in the log. What staff applied is the same in every shard, so
    /// it outranks any one process's file.
    fn outranks(&self, later: &Self) -> bool {
        !self.is_from_file && (later.is_from_file || self.from.is_some_and(|from| from > later.begins()))
    }
}

/// A stretch of time with one config. It lasts until the next begins.
#[derive(Debug, Clone, Copy)]
struct Period {
    begins: Instant,
    id: ConfigId,
    /// When the first of its changes ends.
    until: Option<Instant>,
}

fn period_at(periods: &[Period], now: Instant) -> Option<&Period> {
    periods.iter().rfind(|period| period.begins <= now)
}

/// The whole config and then the patches that are in force, among terms that are in the log's order.
fn layers<'a>(terms: impl Iterator<Item = &'a Term>) -> Vec<&'a Term> {
    let (patches, wholes): (Vec<_>, Vec<_>) = terms.enumerate().partition(|(_, term)| term.patch.is_some());
    let whole = wholes.into_iter().reduce(|best, later| if best.1.outranks(later.1) { best } else { later });
    let Some((whole_place, whole)) = whole else { return Vec::new() };
    let is_on_top = |&(place, patch): &(usize, &Term)| match place < whole_place {
        true => patch.outranks(whole),
        false => !whole.outranks(patch),
    };
    let mut patches: Vec<_> = patches.into_iter().filter(is_on_top).map(|(_, patch)| patch).collect();
    patches.sort_by_key(|patch| patch.begins());
    [whole].into_iter().chain(patches).collect()
}

fn unreadable(error: serde_json::Error) -> Refusal {
    Refusal::malformed(format!(
        "the ledger holds a config that only a newer Umpire can read ({error}): upgrade Umpire"
    ))
}

/// Every config that a shard has had, for a session is paid by the one that it started under.
#[derive(Debug, Clone)]
pub struct Configs {
    known: BTreeMap<ConfigId, Arc<Config>>,
    /// In the log's order, without those that had ended or been replaced by the time of a later one.
    terms: Vec<Term>,
    /// The schedule as it stood after each change, with the time of that change.
    schedules: Vec<(Instant, Vec<Period>)>,
    current: (ConfigId, Arc<Config>),
    calendar: Arc<Calendar>,
}

impl Default for Configs {
    fn default() -> Self {
        let config = Arc::new(Config::default());
        let current = (ConfigId::of(&config.to_text()), config);
        let known = [current.clone()].into();
        Self { known, terms: Vec::new(), schedules: Vec::new(), current, calendar: Arc::default() }
    }
}

impl Configs {
    /// Takes in an event, if it brings a config.
    pub fn evolve(&mut self, at: Instant, event: &Event) -> Result<(), Refusal> {
        let (text, from, until, patch) = match event {
            Event::Configured { config, .. } => (config, None, None, None),
            Event::Applied(applied) => {
                (&applied.config, applied.from, applied.until, applied.patch.as_deref())
            }
            _ => return Ok(()),
        };
        let id = ConfigId::of(text);
        self.known.insert(id, Arc::new(serde_json::from_str(text).map_err(unreadable)?));
        let patch: Option<Arc<ConfigPatch>> =
            patch.map(serde_json::from_str).transpose().map_err(unreadable)?;
        let is_from_file = matches!(event, Event::Configured { .. });
        if !is_from_file {
            self.terms.retain(|term| term.until.is_none_or(|until| at < until));
        }
        // A patch that changes nothing calls off whatever was scheduled for the same times.
        if patch.as_ref().is_some_and(|patch| patch.is_empty()) {
            self.terms.retain(|term| !term.is_for(at, from, until));
        }
        // A shard's first config is where it starts from, even for a look at an earlier moment.
        let recorded_at = match self.schedules.last() {
            None => Instant::MIN,
            // A restore to other shards brings each old shard's first file late, and those must not rewrite the past.
            Some(&(last, _)) if is_from_file => at.max(last),
            Some(_) => at,
        };
        // Players keep an asset when the change that brought it ends, so its declaration stays too.
        if let Some(assets) = patch.as_ref().filter(|_| until.is_some()).and_then(|patch| patch.new_assets())
        {
            self.terms.push(Term {
                id,
                recorded_at,
                from,
                until: None,
                is_from_file,
                patch: Some(Arc::new(assets)),
            });
        }
        self.terms.push(Term { id, recorded_at, from, until, is_from_file, patch });
        let schedule = self.schedule()?;
        let configs = schedule.iter().map(|period| (period.begins, self.known[&period.id].clone()));
        self.calendar = Arc::new(self.calendar.rescheduled(at, recorded_at, configs));
        self.schedules.push((recorded_at, schedule));
        self.select(at);
        Ok(())
    }

    /// Works out every config that the terms will put in force. Sessions name those by id, so folding the log must
    /// come to know each of them, whether or not anybody asks for it.
    fn schedule(&mut self) -> Result<Vec<Period>, Refusal> {
        let changes = self.terms.iter().flat_map(|term| [term.from, term.until]).flatten();
        let mut periods = Vec::new();
        for begins in changes.chain([Instant::MIN]).collect::<BTreeSet<_>>() {
            let layers = self.layers_at(begins);
            let until = layers.iter().filter_map(|term| term.until).min();
            let id = match layers[..] {
                [] => continue,
                [whole] => whole.id,
                _ => {
                    let merged = self.merge(&layers)?;
                    self.add(Arc::new(merged))
                }
            };
            periods.push(Period { begins, id, until });
        }
        Ok(periods)
    }

    fn layers_at(&self, now: Instant) -> Vec<&Term> {
        layers(self.terms.iter().filter(|term| term.covers(now)))
    }

    fn merge(&self, layers: &[&Term]) -> Result<Config, Refusal> {
        let whole = layers.first().map_or(self.current(), |whole| &self.known[&whole.id]);
        let mut patches = layers.iter().filter_map(|term| term.patch.as_deref());
        patches.try_fold(whole.clone(), |config, patch| patch.over(&config)).map_err(unreadable)
    }

    /// The config in force at `now`, leaving aside the changes that have an end.
    pub fn usual(&self, now: Instant) -> Result<Config, Refusal> {
        self.merge(&layers(self.terms.iter().filter(|term| term.covers(now) && term.until.is_none())))
    }

    /// Whether a patch with an end is in force at `now`.
    fn is_patched_for_a_time(&self, now: Instant) -> bool {
        self.layers_at(now).iter().any(|term| term.patch.is_some() && term.until.is_some())
    }

    /// The config to edit and apply at `now`, so that only the edited keys change.
    pub fn editable(&self, now: Instant) -> Result<Config, Refusal> {
        if self.is_patched_for_a_time(now) { self.merge(&self.layers_at(now)) } else { self.usual(now) }
    }

    /// The patch as which to record `config`, if it is applied at `now` for these times. None means to record it whole.
    pub fn patch_for(
        &self,
        now: Instant,
        config: &Config,
        from: Option<Instant>,
        until: Option<Instant>,
    ) -> Result<Option<ConfigPatch>, Refusal> {
        if from.is_none() && until.is_none() {
            // Recording it whole would keep a weekend's amounts for good.
            let patch = ConfigPatch::between(&self.editable(now)?, config);
            return Ok(self.is_patched_for_a_time(now).then_some(patch));
        }
        let usual = self.usual(now)?;
        // Only a change with no times removes an asset, as only then can it be known that nobody holds it.
        let assets = usual.assets.clone().into_iter().chain(config.assets.clone()).collect();
        let config = Config { assets, ..config.clone() };
        let patch = ConfigPatch::between(&usual, &config);
        if !patch.is_empty() || self.terms.iter().any(|term| term.is_for(now, from, until)) {
            return Ok(Some(patch));
        }
        // The usual config, applied for other times, sets aside whatever else would be in force then.
        Ok(Some(ConfigPatch::between(&self.merge(&self.layers_at(from.unwrap_or(now)))?, &config)))
    }

    /// `config` under the changes with an end that are in force at `now`. None, if one of those is a whole config.
    pub fn under_scheduled(&self, now: Instant, config: &Config) -> Option<Config> {
        let mut scheduled = self.layers_at(now).into_iter().filter(|term| term.until.is_some());
        scheduled.try_fold(config.clone(), |config, term| term.patch.as_ref()?.over(&config).ok())
    }

    /// Whether this very patch is already recorded for these times.
    pub fn has_patch(&self, patch: &ConfigPatch, from: Option<Instant>, until: Option<Instant>) -> bool {
        self.terms
            .iter()
            .any(|term| (term.patch.as_deref(), term.from, term.until) == (Some(patch), from, until))
    }

    /// How many changes have yet to begin or to end.
    pub fn scheduled(&self, now: Instant) -> usize {
        self.terms.iter().filter(|term| term.from.max(term.until) > Some(now)).count()
    }

    /// The config in force at `now` and each that is to follow it, with the time from which it is.
    pub fn upcoming(&self, now: Instant) -> impl Iterator<Item = (Instant, &Config)> {
        let periods = self.periods();
        let first = periods.partition_point(|period| period.begins <= now).saturating_sub(1);
        periods[first..].iter().map(move |period| (period.begins.max(now), &*self.known[&period.id]))
    }

    /// Takes in a config that no event has brought, for [`Self::force`].
    pub fn add(&mut self, config: Arc<Config>) -> ConfigId {
        let id = ConfigId::of(&config.to_text());
        self.known.entry(id).or_insert(config);
        id
    }

    /// Makes a known config the current one, until the next [`Self::select`].
    pub fn force(&mut self, id: ConfigId) {
        self.current = (id, self.known[&id].clone());
    }

    fn periods(&self) -> &[Period] {
        self.schedules.last().map_or(&[], |(_, periods)| periods)
    }

    /// Makes the config that is in force at `now` the current one.
    pub fn select(&mut self, now: Instant) {
        if let Some(period) = period_at(self.periods(), now).filter(|period| period.id != self.current.0) {
            self.force(period.id);
        }
    }

    /// When the config that is in force at `now` is due to end, if it is.
    pub fn ends_at(&self, now: Instant) -> Option<Instant> {
        period_at(self.periods(), now)?.until
    }

    /// Whether the config that is in force at `now` was applied, and so is every shard's.
    pub fn is_applied(&self, now: Instant) -> bool {
        self.layers_at(now).first().is_some_and(|whole| !whole.is_from_file)
    }

    /// The config that was in force at a past moment.
    pub fn id_as_of(&self, then: Instant) -> ConfigId {
        let schedule = self.schedules.iter().rfind(|(recorded_at, _)| *recorded_at <= then);
        schedule.and_then(|(_, periods)| period_at(periods, then)).map_or(self.current.0, |period| period.id)
    }

    /// The config that the shard's process last brought.
    pub fn last_from_file(&self) -> Option<ConfigId> {
        self.terms.iter().rfind(|term| term.is_from_file).map(|term| term.id)
    }

    /// The config in force, as of the last [`Self::select`].
    pub fn current(&self) -> &Config {
        &self.current.1
    }

    /// The boards' periods, under every config so far.
    pub fn calendar(&self) -> &Arc<Calendar> {
        &self.calendar
    }

    /// The id of the config in force.
    pub fn current_id(&self) -> ConfigId {
        self.current.0
    }

    /// A config that has been in force.
    pub fn get(&self, id: ConfigId) -> Result<&Config, Refusal> {
        let config = self.known.get(&id).map(Arc::as_ref);
        config.ok_or_else(|| {
            Refusal::unavailable(format!("config {id} is missing from the projections: rebuild them"))
        })
    }
}
