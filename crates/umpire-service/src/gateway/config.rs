//! The routes that read and change the economy's config.

use futures_util::future::join_all;
use umpire_economy::{
    Config, ConfigId,
    event::{Applied, Note},
};
use umpire_protocol::{LAST_INSTANT, Refusal};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::{
    Role, Settings,
    backend::{ApplyRequest, ConfigAnswer},
    calls::{Apply, ConfigText, GetConfig, GetConfigHistory},
    live_config,
    modules::HOME_SHARD,
    staff::DryRun,
};

pub(super) async fn show(request: Admitted) -> Handled {
    let router = &request.gateway.router;
    let is_player = request.caller.role == Role::Player;
    // A player's own shard is the one that will charge them.
    let shard = if is_player { router.identity.shard_of(request.caller.sub.slot()) } else { HOME_SHARD };
    let ConfigText { config, until } = router.ask(shard, GetConfig { now: request.now }).await?;
    let id = ConfigId::of(&config);
    let mut config: Config = serde_json::from_str(&config).map_err(|error| {
        Refusal::unavailable(format!("this gateway can't read the config, and may need upgrading: {error}"))
    })?;
    if is_player {
        config.review = Default::default();
    }
    json(&ConfigAnswer { id, until, config })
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
    if settings != (Settings { economy: settings.economy.clone(), ..Settings::default() }) {
        warnings.push(
            "only the economy is applied: a process reads the other sections from its own file".to_owned(),
        );
    }
    let note = Note::new(request.caller.sub.as_str(), reason).checked()?;
    let config = settings.economy.to_text();
    let applied = Applied { number: 0, id: ConfigId::of(&config), config, note, from, until };

    let router = &request.gateway.router;
    let mut answer = router.ask(HOME_SHARD, Apply { now, applied, dry_run }).await?;
    answer.warnings.extend(warnings);
    if !dry_run {
        let copy = async |shard| live_config::catch_up(router, shard).await.err().map(|_| shard);
        answer.waiting_shards =
            join_all((1..router.identity.shards).map(copy)).await.into_iter().flatten().collect();
    }
    json(&answer)
}
