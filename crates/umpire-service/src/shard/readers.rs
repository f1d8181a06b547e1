//! The threads that serve long reads, so that staff never hold up a payment.

use std::{sync::Arc, time::Duration};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use umpire_core::Refusal;
use umpire_ledger::Error;

const MOST_AT_ONCE: usize = 4;
/// A read whose caller is in another process doesn't hear when that one gives up.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(super) struct Readers(Arc<Semaphore>);

/// The right to one reader's thread.
pub(super) struct Turn(OwnedSemaphorePermit);

impl Readers {
    pub(super) fn new() -> Self {
        Self(Arc::new(Semaphore::new(MOST_AT_ONCE)))
    }

    pub(super) async fn turn(&self) -> Result<Turn, Refusal> {
        match tokio::time::timeout(LONGEST_WAIT, self.0.clone().acquire_owned()).await {
            Ok(Ok(permit)) => Ok(Turn(permit)),
            _ => Err(Refusal::unavailable("the shard is busy with other long reads")),
        }
    }
}

impl Turn {
    pub(super) async fn run<T: Send + 'static>(
        self,
        read: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (sender, reading) = oneshot::channel();
        // It is boxed because tokio builds a lot of code for each type of task, and there are dozens of reads.
        let task: Box<dyn FnOnce() + Send> = Box::new(move || {
            // The turn lasts as long as the read, even if its caller has given up.
            let found = read();
            drop(self.0);
            drop(sender.send(found));
        });
        tokio::task::spawn_blocking(task);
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
