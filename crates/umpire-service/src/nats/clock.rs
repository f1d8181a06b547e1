//! Compares this machine's clock with NATS's, which is the one that a cluster goes by.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use async_nats::jetstream::context::PublishErrorKind;
use tokio::time::timeout;
use umpire_core::{Instant, Refusal};

use super::{CLOCK, Nats, in_time};
use crate::host::system::{self, lock};

/// Two gateways that are this far off, in opposite directions, are still within the grace that a replay gets.
const TOLERANCE_MS: i64 = 2_000;
const READ_EVERY: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// A slower reading says too little.
const SLOWEST_READING: Duration = Duration::from_secs(1);

/// What NATS's clock said, and when that was by a clock that never jumps. So a jump of ours shows at once.
#[derive(Clone, Copy)]
struct Reading {
    time: Instant,
    taken: std::time::Instant,
}

/// With no reading, as without NATS, the machine's clock is taken to be right.
#[derive(Clone, Default)]
pub(crate) struct Clock(Arc<Mutex<Option<Reading>>>);

impl Clock {
    /// How far this machine is ahead of NATS, in milliseconds.
    pub(crate) fn skew(&self) -> i64 {
        let reading = *lock(&self.0);
        reading.map_or(0, |Reading { time, taken }| system::now() - time - taken.elapsed().as_millis() as i64)
    }

    /// Says how the machine's clock is off, if it is.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        let skew = self.skew();
        if skew.abs() <= TOLERANCE_MS {
            return Ok(());
        }
        let (seconds, side) = (skew.abs() as f64 / 1e3, if skew > 0 { "ahead of" } else { "behind" });
        Err(Refusal::unavailable(format!("this machine's clock is {seconds:.0} s {side} NATS's")))
    }

    /// NATS's time, to within half a round trip.
    pub(crate) fn nats_now(&self) -> Instant {
        system::now() - self.skew()
    }

    /// The machine's time, or NATS's while that is off.
    pub(crate) fn now(&self) -> Instant {
        let skew = self.skew();
        system::now() - if skew.abs() <= TOLERANCE_MS { 0 } else { skew }
    }
}

impl Nats {
    /// Has NATS stamp a message, and reads the stamp. NATS 2.9 has no other way to tell the time.
    /// Fails if JetStream gives no answer.
    pub(super) async fn read_clock(&self) -> Result<(), String> {
        let subject = self.names.lease(CLOCK);
        let began = std::time::Instant::now();
        let stamp = async {
            match self.jetstream.publish(subject.clone(), "".into()).await?.await {
                // The stream is there, and NATS is full.
                Err(error) if error.kind() == PublishErrorKind::Other => return Ok(None),
                published => published?,
            };
            // The last may be another process's, but then it is newer than ours.
            let stream = self.jetstream.get_stream_no_info(self.names.leases().0).await?;
            Ok::<_, async_nats::Error>(Some(stream.get_last_raw_message_by_subject(&subject).await?.time))
        };
        let Some(stamp) = in_time(stamp).await? else { return Ok(()) };
        let took = began.elapsed();
        let mut reading = lock(&self.clock.0);
        if took < SLOWEST_READING || reading.is_none() {
            *reading = Some(Reading {
                time: (stamp.unix_timestamp_nanos() / 1_000_000) as Instant,
                taken: began + took / 2,
            });
        }
        Ok(())
    }

    /// Reads the clock again and again. A reading that is slow to come also shows a server which is cut off from the others.
    pub(crate) async fn keep_time(self) {
        let mut was_off = false;
        loop {
            let check = self.clock.check();
            if std::mem::replace(&mut was_off, check.is_err()) != check.is_err() {
                match check {
                    Err(refusal) => tracing::error!("{}, so it stamps nothing", refusal.detail),
                    Ok(()) => tracing::info!("this machine's clock agrees with NATS's again"),
                }
            }
            tokio::time::sleep(READ_EVERY).await;
            while self.check().is_ok() && !self.gives_the_time().await {
                // NATS may have lost its store.
                let make_stream = timeout(SLOWEST_READING, self.stream(self.leases_config()));
                let _ = tokio::join!(make_stream, self.leave_if_cut_off(), tokio::time::sleep(RETRY_AFTER));
            }
        }
    }

    /// Reads the clock, and says whether JetStream answered soon enough for the reading to count.
    pub(super) async fn gives_the_time(&self) -> bool {
        matches!(timeout(SLOWEST_READING, self.read_clock()).await, Ok(Ok(())))
    }
}
