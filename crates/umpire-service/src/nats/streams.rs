//! Makes a ledger's streams, and checks those that exist.

use std::time::Duration;

use async_nats::jetstream::{
    ErrorCode,
    context::{CreateStreamErrorKind, GetStreamErrorKind},
    stream::{Config, DiscardPolicy, Info, RetentionPolicy, StorageType, Stream},
};
use futures_util::TryStreamExt;
use serde_json::Value;
use umpire_ledger::Identity;

use super::{Nats, check_can_replicate, in_time};
use crate::Error;

/// A new cluster takes a while to elect its leaders.
pub(crate) const SET_UP_FOR: Duration = Duration::from_secs(60);
/// A new replicated stream waits about half a second for its election.
const SET_UP_AT_ONCE: usize = 8;
/// The description of an EVENTS stream whose limit is Umpire's own, and only for a moment. Its usual limit follows.
const TRIMMING: &str = "Umpire is trimming this stream, whose max_bytes is ";
/// The limit of a stream that holds next to nothing, where the account requires one.
const SMALL_STREAM_BYTES: i64 = 16 << 20;
/// A lease that nobody has cleared away goes after this long.
const LEASES_KEPT: Duration = Duration::from_secs(7 * 86_400);

/// A field beside the identity, for a ledger whose shards all have a history, whether or not NATS has that.
const BEGUN: &str = "begun";

/// What NATS knows of a ledger.
#[derive(Clone, Copy)]
pub(crate) struct KnownLedger {
    pub(crate) identity: Identity,
    /// If not, an empty stream must wait for a folder that has its shard's history.
    pub(crate) is_new: bool,
}

impl KnownLedger {
    fn read(info: &Info) -> Result<Self, Error> {
        let description = info.config.description.as_deref().unwrap_or_default();
        let identity = Identity::from_text(description.as_bytes(), &format!("stream {}", info.config.name))?;
        let fields: Value = serde_json::from_str(description).unwrap_or_default();
        Ok(Self { identity, is_new: fields[BEGUN] != true })
    }

    fn description(&self) -> String {
        let mut fields: Value = serde_json::from_str(&self.identity.to_text()).expect("an identity is JSON");
        if !self.is_new {
            fields[BEGUN] = true.into();
        }
        fields.to_string()
    }
}

impl Nats {
    fn config(&self, (name, subject): (String, String)) -> Config {
        let (storage, discard, num_replicas) = (StorageType::File, DiscardPolicy::New, self.replicas);
        Config { name, subjects: vec![subject], storage, discard, num_replicas, ..Config::default() }
    }

    pub(crate) fn events_config(&self, shard: u16) -> Config {
        Config { deny_delete: true, deny_purge: true, ..self.config(self.names.events(shard)) }
    }

    pub(crate) fn replays_config(&self, shard: u16) -> Config {
        Config {
            retention: RetentionPolicy::WorkQueue,
            max_bytes: self.queue_bytes,
            ..self.config(self.names.replays(shard))
        }
    }

    /// It is set up as a key-value bucket is, under a name like those of the ledger's other streams.
    pub(crate) fn leases_config(&self) -> Config {
        Config { max_messages_per_subject: 1, max_age: LEASES_KEPT, ..self.config(self.names.leases()) }
    }

    async fn create(&self, config: Config) -> Result<Stream, String> {
        in_time(async {
            match self.jetstream.create_stream(config.clone()).await {
                Err(error) if matches!(error.kind(), CreateStreamErrorKind::JetStream(why) if why.error_code() == ErrorCode::STREAM_MAX_BYTES_REQUIRED) => {
                    let is_events = config.deny_purge;
                    let max_bytes = if is_events { self.events_bytes } else { SMALL_STREAM_BYTES };
                    self.jetstream.create_stream(Config { max_bytes, ..config }).await
                }
                created => created,
            }
        })
        .await
    }

    async fn find(&self, name: &str) -> Result<Option<Stream>, String> {
        in_time(async {
            match self.jetstream.get_stream(name).await {
                Err(error) if matches!(error.kind(), GetStreamErrorKind::JetStream(why) if why.error_code() == ErrorCode::STREAM_NOT_FOUND) => Ok(None),
                found => found.map(Some),
            }
        })
        .await
    }

    /// The stream, with its present state, made first if it is missing.
    pub(crate) async fn stream(&self, config: Config) -> Result<Stream, String> {
        let name = config.name.clone();
        let stream = async {
            match self.find(&name).await? {
                Some(stream) => Ok(stream),
                None => self.create(config).await,
            }
        };
        stream.await.map_err(|problem| format!("stream {name}: {problem}"))
    }

    /// Removes all but the last `keep` messages of a shard's EVENTS stream. It refuses purges, so this sets a limit and
    /// then lifts it.
    ///
    /// Each server applies a new limit in its own time, so one may still have it when the next commit comes. That server
    /// must drop an old message. If it refused the new one, it would refuse every later one too, and nobody would be told.
    pub(crate) async fn trim_events(&self, shard: u16, keep: u64) -> Result<(), String> {
        let mut limited = self.events_without_limit(shard).await?.cached_info().config.clone();
        limited.description = Some(format!("{TRIMMING}{}", limited.max_bytes));
        limited.discard = DiscardPolicy::Old;
        // A limit of 0 messages would mean none.
        if keep == 0 {
            limited.max_bytes = 1;
        } else {
            limited.max_messages = keep as i64;
        }
        in_time(self.jetstream.update_stream(limited)).await?;
        self.events_without_limit(shard).await.map(drop)
    }

    /// A shard's EVENTS stream, after lifting any limit that a trim has left on it.
    pub(crate) async fn events_without_limit(&self, shard: u16) -> Result<Stream, String> {
        let mut stream = self.stream(self.events_config(shard)).await?;
        let config = &stream.cached_info().config;
        if let Some(max_bytes) = limit_before_trim(config) {
            let discard = DiscardPolicy::New;
            let lifted = Config { description: None, discard, max_bytes, max_messages: -1, ..config.clone() };
            in_time(self.jetstream.update_stream(lifted)).await?;
            in_time(stream.info()).await?;
        }
        Ok(stream)
    }

    /// What NATS says the ledger is, if it has heard of it.
    pub(crate) async fn ledger(&self) -> Result<Option<KnownLedger>, Error> {
        let name = self.names.identity().0;
        let stream = during_set_up(|| self.find(&name)).await?;
        stream.map(|stream| KnownLedger::read(stream.cached_info())).transpose()
    }

    /// The id of some ledger that the account holds, if it holds any.
    pub(crate) async fn any_ledger(&self) -> Result<Option<String>, Error> {
        let names: Vec<String> =
            during_set_up(|| in_time(self.jetstream.stream_names().try_collect())).await?;
        let id = |name: &String| Some(name.strip_prefix("UMPIRE_")?.split_once('_')?.0.to_owned());
        Ok(names.iter().find_map(id))
    }

    /// Makes the ledger's streams, or checks that they are this ledger's and can't lose messages.
    pub(crate) async fn set_up(&self, ledger: KnownLedger) -> Result<(), Error> {
        let identity = ledger.identity;
        let described = Config {
            description: Some(ledger.description()),
            max_messages: 1,
            ..self.config(self.names.identity())
        };
        let found = KnownLedger::read(during_set_up(|| self.stream(described.clone())).await?.cached_info())?;
        identity.agrees_with(&found.identity, "the ledger in NATS")?;
        let configs =
            (0..identity.shards).flat_map(|shard| [self.events_config(shard), self.replays_config(shard)]);
        let set_up_one = |wanted: Config| async move {
            let stream = during_set_up(|| self.stream(wanted.clone())).await?;
            let found = &stream.cached_info().config;
            check_can_replicate(&self.client, found.num_replicas)?;
            check(found, &wanted)
        };
        let configs: Vec<_> = configs.map(Ok).collect();
        futures_util::stream::iter(configs).try_for_each_concurrent(SET_UP_AT_ONCE, set_up_one).await?;
        during_set_up(|| async {
            self.stream(self.leases_config()).await?;
            self.read_clock().await
        })
        .await
    }

    /// Once every shard has a commit, notes that none may ever begin empty again.
    pub(crate) async fn note_if_begun(&self, identity: Identity) -> Result<(), String> {
        for shard in 0..identity.shards {
            if self.stream(self.events_config(shard)).await?.cached_info().state.last_sequence == 0 {
                return Ok(());
            }
        }
        let Some(stream) = self.find(&self.names.identity().0).await? else { return Ok(()) };
        let description = Some(KnownLedger { identity, is_new: false }.description());
        in_time(self.jetstream.update_stream(Config { description, ..stream.cached_info().config.clone() }))
            .await
            .map(drop)
    }

    /// Deletes the ledger's streams, and all that is in them.
    pub(crate) async fn delete_streams(&self, shards: u16) -> Result<(), Error> {
        let names = (0..shards).flat_map(|shard| [self.names.events(shard), self.names.replays(shard)]);
        for (name, _) in names.chain([self.names.identity(), self.names.leases()]) {
            in_time(self.jetstream.delete_stream(&name))
                .await
                .map_err(|problem| Error::Unavailable(format!("can't delete {name}: {problem}")))?;
        }
        Ok(())
    }
}

/// For a stream that is being trimmed, its usual `max_bytes`.
pub(super) fn limit_before_trim(config: &Config) -> Option<i64> {
    config.description.as_deref()?.strip_prefix(TRIMMING)?.parse().ok()
}

fn check(found: &Config, wanted: &Config) -> Result<(), Error> {
    // A limit on bytes is allowed, as some accounts require one. A full stream refuses more, and loses nothing.
    let has_limit = found.max_messages > 0 || found.max_messages_per_subject > 0 || !found.max_age.is_zero();
    let problem = if found.subjects != wanted.subjects || found.retention != wanted.retention {
        "has other subjects or another retention than Umpire gave it"
    } else if found.storage != StorageType::File {
        "is kept in memory"
    } else if (found.discard != DiscardPolicy::New || has_limit) && limit_before_trim(found).is_none() {
        "has a limit that would drop or refuse messages"
    } else if found.num_replicas < wanted.num_replicas {
        &format!(
            "is kept on {0} of the {1} servers that are asked for: raise that with `nats stream edit --replicas {1}`, \
             or give --replicas {0}",
            found.num_replicas, wanted.num_replicas
        )
    } else {
        return Ok(());
    };
    Err(Error::Setup(format!("stream {} {problem}", found.name)))
}

async fn during_set_up<T, F: Future<Output = Result<T, String>>>(
    attempt: impl Fn() -> F,
) -> Result<T, Error> {
    let began = tokio::time::Instant::now();
    loop {
        match attempt().await {
            Ok(done) => return Ok(done),
            Err(_) if began.elapsed() < SET_UP_FOR => tokio::time::sleep(Duration::from_millis(250)).await,
            Err(problem) => {
                let hint = "is JetStream on, with enough space, and as many servers as --replicas?";
                return Err(Error::Unavailable(format!(
                    "can't set up the streams in NATS ({hint}): {problem}"
                )));
            }
        }
    }
}
