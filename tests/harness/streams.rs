//! Looks at JetStream directly, and meddles with it.

use async_nats::jetstream::{self, stream::Config};
use futures_util::TryStreamExt;
use tokio::runtime::Runtime;

use super::{Nats, PATIENCE};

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

    pub(crate) fn publish(&self, subject: &str, payload: &[u8]) {
        let publish =
            async { self.jetstream.publish(subject.to_owned(), payload.to_vec().into()).await?.await };
        self.runtime.block_on(publish).unwrap();
    }

    pub(crate) fn reconfigure(&self, name: &str, change: impl FnOnce(&mut Config)) {
        let mut config = self.stream(name).cached_info().config.clone();
        change(&mut config);
        self.runtime.block_on(self.jetstream.update_stream(config)).unwrap();
    }
}
