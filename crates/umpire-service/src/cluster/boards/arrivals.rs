//! The replays that this process has stamped, and has yet to settle or to queue. A period must not close without them.

use std::{
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use crate::host::system::lock;

const LOOK_EVERY: Duration = Duration::from_millis(20);

/// Each replay holds a share in the present generation. An earlier one is over when nobody holds it.
#[derive(Default)]
pub(crate) struct Arrivals(Mutex<(Arc<()>, Vec<Weak<()>>)>);

impl Arrivals {
    /// The replay counts until what this returns is dropped.
    pub(crate) fn begin(&self) -> Arc<()> {
        lock(&self.0).0.clone()
    }

    /// Returns once every replay that had arrived when it was called is done with.
    pub(super) async fn await_earlier(&self) {
        let generations = {
            let (present, earlier) = &mut *lock(&self.0);
            earlier.retain(|generation| generation.strong_count() > 0);
            earlier.push(Arc::downgrade(&std::mem::take(present)));
            earlier.clone()
        };
        while generations.iter().any(|generation| generation.strong_count() > 0) {
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }
}
