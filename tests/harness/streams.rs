//! Looks at JetStream directly, and meddles with it.

use std::time::Duration;

use async_nats::jetstream::{self, stream::Config};
use futures_util::TryStreamExt;
use tokio::runtime::Runtime;

use super::{Nats, PATIENCE, eventually};

/// Nobody answers during an election, so a request that may meet one is sent again after this long.
const ELECTION: Duration = Duration::from_secs(2);

pub(crate) struct Streams {
    jetstream: jetstream::Context,
    runtime: Runtime,
}

impl Streams {
    pub(crate) fn of(nats: &Nats) -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let jetstream = runtime.block_on(async {
            let options = async_nats::ConnectOptions::new().connection_timeout(PATIENCE);
            let client = options.request_timeout(Some(PATIENCE)).connect(nats.url()).await.unwrap();
            jetstream::ContextBuilder::new().timeout(PATIENCE).build(client)
        });
        Self { jetstream, runtime }
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.runtime.block_on(self.jetstream.stream_names().try_collect()).unwrap()
    }

    fn stream(&self, name: &str) -> jetstream::stream::Stream {
        self.runtime.block_on(self.jetstream.get_stream(name)).unwrap()
    }

    pub(crate) fn count(&self, name: &str) -> u64 {
        self.stream(name).cached_info().state.messages
    }

    pub(crate) fn first(&self, name: &str) -> Vec<u8> {
        let stream = self.stream(name);
        let first = stream.get_raw_message(stream.cached_info().state.first_sequence);
        self.runtime.block_on(first).unwrap().payload.into()
    }

    /// All of a stream that has never dropped a message.
    pub(crate) fn messages(&self, name: &str) -> Vec<Vec<u8>> {
        let stream = self.stream(name);
        let read = |number| self.runtime.block_on(stream.get_raw_message(number)).unwrap().payload.into();
        (1..=stream.cached_info().state.last_sequence).map(read).collect()
    }

    pub(crate) fn delete_consumer(&self, name: &str) {
        self.runtime.block_on(self.stream(name).delete_consumer("workers")).unwrap();
    }

    /// What a queue's consumer says of itself, once it has a leader.
    pub(crate) fn consumer(&self, name: &str) -> jetstream::consumer::Info {
        let stream = self.runtime.block_on(self.jetstream.get_stream_no_info(name)).unwrap();
        let in_time = async || tokio::time::timeout(ELECTION, stream.consumer_info("workers")).await;
        eventually(|| {
            let answer = self.runtime.block_on(in_time()).map_err(|late| late.to_string())?;
            answer.map_err(|error| error.to_string())
        })
    }

    pub(crate) fn config(&self, name: &str) -> Config {
        self.stream(name).cached_info().config.clone()
    }

    /// Tries for a while to make a stream with this many replicas.
    pub(super) fn can_place(&self, num_replicas: usize) -> Result<(), String> {
        let config = Config { name: "PROBE".to_owned(), num_replicas, ..Config::default() };
        let attempt = || tokio::time::timeout(ELECTION, self.jetstream.create_stream(config.clone()));
        self.runtime.block_on(async {
            for _ in 0..40 {
                if let Ok(Ok(_)) = attempt().await {
                    return Ok(());
                }
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
            Err(format!("NATS has no room for {num_replicas} replicas"))
        })
    }

    pub(crate) fn publish(&self, subject: &str, payload: &[u8]) {
        let publish =
            async { self.jetstream.publish(subject.to_owned(), payload.to_vec().into()).await?.await };
        self.runtime.block_on(publish).unwrap();
    }

    pub(crate) fn delete(&self, name: &str) {
        self.runtime.block_on(self.jetstream.delete_stream(name)).unwrap();
    }

    pub(crate) fn purge(&self, name: &str) {
        let stream = self.stream(name);
        self.runtime.block_on(async { stream.purge().await }).unwrap();
    }

    pub(crate) fn reconfigure(&self, name: &str, change: impl FnOnce(&mut Config)) {
        let mut config = self.config(name);
        change(&mut config);
        self.runtime.block_on(self.jetstream.update_stream(config)).unwrap();
    }
}
