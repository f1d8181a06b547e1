//! The routes that read and change the economy's config.

use umpire_api::{ApplyRequest, ConfigAnswer, ConfigQuery, DryRun, Role};
use umpire_calls::{ConfigText, GetConfig, GetConfigHistory};
use umpire_core::{LAST_INSTANT, Refusal};
use umpire_economy::{ConfigId, events::Note};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::{
    Settings,
    cluster::{
        live_config::{self, Change},
        router::HOME_SHARD,
    },
    config::read_config,
};

pub(super) async fn show(request: Admitted) -> Handled {
    let router = &request.gateway.router;
    let ConfigQuery { usual, with_changes } = request.query()?;
    let is_player = request.caller.role == Role::Player;
    // A player's own shard is the one that will charge them.
    let shard = if is_player { router.identity.shard_of(request.caller.sub.slot()) } else { HOME_SHARD };
    let ConfigText { config, until } = router.ask(shard, GetConfig { now: request.now, usual }).await?;
    let id = ConfigId::of(&config);
    let mut config = read_config(&config)?;
    if is_player {
        config.review = Default::default();
    }
    json(&ConfigAnswer { id, until, config: config.shown(with_changes) })
}

pub(super) async fn history(request: Admitted) -> Handled {
    json(&request.gateway.router.ask(HOME_SHARD, GetConfigHistory {}).await?)
}

pub(super) async fn apply(request: Admitted) -> Handled {
    let DryRun { dry_run } = request.query()?;
    let ApplyRequest { toml, reason, from, until } = request.json()?;
    let now = request.now;
    for (name, instant) in [("from", from), ("until", until)] {
        request.check_instant(name, instant)?;
        if instant.is_some_and(|instant| !(0..=LAST_INSTANT).contains(&instant)) {
            return Err(Refusal::malformed(format!("`{name}` is before 1970 or after 9998")));
        }
    }
    // No change reaches into the past.
    let from = from.filter(|&from| from > now);
    if until.is_some_and(|until| until <= from.unwrap_or(now)) {
        return Err(Refusal::malformed("`until` must be in the future, and after `from`"));
    }
    let (settings, mut warnings) = Settings::parse(&toml).map_err(Refusal::malformed)?;
    if !settings.sets_economy {
        return Err(Refusal::malformed(
            "the config sets no key of the economy, so it would reset them all. `umpire ledger config show` prints one to edit",
        ));
    }
    if settings
        != (Settings {
            economy: settings.economy.clone(),
            sets_economy: true,
            sets_built_in: settings.sets_built_in,
            ..Settings::default()
        })
    {
        warnings.push(
            "only the economy is applied: a process reads the other sections from its own file".to_owned(),
        );
    }
    let note = Note::new(request.caller.sub.as_str(), reason).checked()?;
    let usual = request.gateway.router.ask(HOME_SHARD, GetConfig { now, usual: true }).await?;
    let config = settings.economy_after(&read_config(&usual.config)?);
    let change = Change { config, note, from, until, edits: None };
    let mut answer = live_config::apply(&request.gateway.router, now, change, dry_run).await?;
    answer.warnings.extend(warnings);
    json(&answer)
}
