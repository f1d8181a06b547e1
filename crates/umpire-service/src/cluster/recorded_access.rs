//! Holds a process's logins and roles to what the ledger has recorded of earlier configs.
//!
//! A gateway may start before any shard. It then lets in no login's players and no staff until a shard has answered.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use tokio::sync::OnceCell;
use umpire_calls::RecordAccess;
use umpire_core::{Code, Refusal};
use umpire_economy::Access;

use crate::{
    Mode, Options, Roles,
    auth::logins::AccessRecord,
    cluster::router::{HOME_SHARD, Router},
    host::system::now,
};

const RETRY_AFTER: Duration = Duration::from_secs(1);

pub(crate) struct RecordedAccess {
    router: Arc<Router>,
    in_config: Access,
    has_file: bool,
    sets_roles: bool,
    /// All that the ledger has recorded, or why this config can't be used with it.
    checked: OnceCell<Result<Access, String>>,
}

impl RecordedAccess {
    pub(crate) fn new(router: Arc<Router>, options: &Options) -> Self {
        let settings = &options.settings;
        let mut in_config = Access { prefixes: Vec::new(), has_roles: settings.roles != Roles::default() };
        for (entry, prefix) in settings.auth.with_prefixes() {
            in_config.prefixes.extend(entry.issuer.all().iter().map(|name| (name.clone(), prefix.clone())));
        }
        // A command's own service lets nobody else in.
        let checked = matches!(options.mode, Mode::Offline).then(|| Ok(Access::default()));
        Self {
            router,
            has_file: options.config_file.is_some() || !in_config.prefixes.is_empty(),
            sets_roles: settings.sets_roles || in_config.has_roles,
            in_config,
            checked: OnceCell::new_with(checked),
        }
    }

    /// What the ledger has recorded, once this config is known to fit it.
    pub(crate) async fn get(&self) -> Result<&Access, Refusal> {
        let checked = self.checked.get_or_try_init(|| self.check()).await?;
        checked
            .as_ref()
            .map_err(|_| Refusal::unavailable("this process's config doesn't fit the ledger: see its log"))
    }

    /// Why this config can't be used, if a shard has said so.
    pub(crate) fn conflict(&self) -> Option<&String> {
        self.checked.get()?.as_ref().err()
    }

    async fn check(&self) -> Result<Result<Access, String>, Refusal> {
        let mut answer = self.ask(HOME_SHARD, true).await;
        // The other shards have copies.
        for shard in 1..self.router.identity.shards {
            if answer.as_ref().is_err_and(|refusal| refusal.code == Code::Unavailable) {
                answer = self.ask(shard, true).await;
            }
        }
        match answer {
            Ok(recorded) => Ok(self.check_nothing_is_missing(&recorded).and(Ok(recorded))),
            Err(refusal) if refusal.code == Code::Conflict => Ok(Err(refusal.detail)),
            Err(refusal) => Err(refusal),
        }
    }

    fn check_nothing_is_missing(&self, recorded: &Access) -> Result<(), String> {
        if !self.has_file && *recorded != Access::default() {
            return Err(
                "this ledger has been served with a config that has logins or roles: give --config FILE"
                    .to_owned(),
            );
        }
        if recorded.has_roles && !self.sets_roles {
            return Err(
                "this ledger has been served with roles, and the config has none: put them back, or for the \
                        default rights and no limits, give it an empty [roles]"
                    .to_owned(),
            );
        }
        Ok(())
    }

    async fn ask(&self, shard: u16, dry_run: bool) -> Result<Access, Refusal> {
        self.router.ask(shard, RecordAccess { now: now(), access: self.in_config.clone(), dry_run }).await
    }

    /// Records what is new in this config, in shard 0 and then in the others. Returns whether they all have it.
    pub(crate) async fn record(&self) -> bool {
        if self.get().await.is_err() {
            return false;
        }
        if self.in_config == Access::default() {
            return true;
        }
        let copy = |shard| self.ask(shard, false);
        copy(HOME_SHARD).await.is_ok()
            && join_all((1..self.router.identity.shards).map(copy)).await.iter().all(Result::is_ok)
    }

    /// For a process that started while a shard was down.
    pub(crate) async fn keep_trying(self: Arc<Self>) {
        while !self.record().await {
            if let Some(problem) = self.conflict() {
                return tracing::error!(problem, "this process lets in no staff, and no login's players");
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }
}

impl AccessRecord for RecordedAccess {
    async fn access(&self) -> Result<&Access, Refusal> {
        self.get().await
    }
}
