//! The threads that serve long reads, so that staff never hold up a payment.

use std::sync::Arc;

use tokio::sync::Semaphore;
use umpire_ledger::Error;
use umpire_protocol::Refusal;

/// Over all of a process's shards. Other reads wait their turn, for as long as their callers do.
const MOST_AT_ONCE: usize = 4;

#[derive(Clone)]
pub(crate) struct Readers(Arc<Semaphore>);

impl Readers {
    pub(crate) fn new() -> Self {
        Self(Arc::new(Semaphore::new(MOST_AT_ONCE)))
    }

    pub(super) async fn run<T: Send + 'static>(
        &self,
        read: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = self.0.clone().acquire_owned().await;
        let reading = tokio::task::spawn_blocking(move || {
            // The turn lasts as long as the read, even if its caller has given up.
            let _turn = turn;
            read()
        });
        match reading.await {
            Ok(Ok(found)) => Ok(found),
            Ok(Err(Error::Refused(refusal))) => Err(refusal),
            Ok(Err(error)) => {
                tracing::error!(%error, "a read failed");
                Err(Refusal::unavailable(error.to_string()))
            }
            Err(_) => Err(Refusal::unavailable("the read was interrupted")),
        }
    }
}
