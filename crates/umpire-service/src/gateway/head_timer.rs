//! Gives a connection a long time to idle, and a short time to send a request's head once it has begun.
//!
//! hyper has one timeout for both. We set that to the idle time, and this timer cuts it short at the first byte.

use std::{
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll},
    time::{Duration, Instant},
};

use hyper::rt::{Sleep, Timer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::io::InspectReader;

/// One connection's timer.
#[derive(Clone)]
pub(super) struct HeadTimer {
    head_timeout: Duration,
    /// Whether bytes have come since hyper began to wait for a request.
    head_has_begun: Arc<AtomicBool>,
}

impl HeadTimer {
    pub(super) fn new(head_timeout: Duration) -> Self {
        Self { head_timeout, head_has_begun: Arc::default() }
    }

    /// Wraps the connection, so that this timer hears of its bytes.
    pub(super) fn watch<S>(&self, stream: S) -> impl AsyncRead + AsyncWrite + Unpin + use<S>
    where
        S: AsyncRead + AsyncWrite + Unpin,
    {
        let head_has_begun = self.head_has_begun.clone();
        InspectReader::new(stream, move |_: &[u8]| head_has_begun.store(true, Ordering::Relaxed))
    }
}

impl Timer for HeadTimer {
    fn sleep(&self, duration: Duration) -> Pin<Box<dyn Sleep>> {
        self.sleep_until(Instant::now() + duration)
    }

    /// hyper calls this each time that it begins to wait for a request.
    fn sleep_until(&self, deadline: Instant) -> Pin<Box<dyn Sleep>> {
        self.head_has_begun.store(false, Ordering::Relaxed);
        let sleep = Box::pin(tokio::time::sleep_until(deadline.into()));
        Box::pin(HeadWait { sleep, timer: self.clone(), is_idle: true })
    }
}

struct HeadWait {
    sleep: Pin<Box<tokio::time::Sleep>>,
    timer: HeadTimer,
    is_idle: bool,
}

impl Sleep for HeadWait {}

impl Future for HeadWait {
    type Output = ();

    /// hyper polls this after each read that leaves the head unfinished.
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if self.is_idle && self.timer.head_has_begun.load(Ordering::Relaxed) {
            self.is_idle = false;
            let deadline = Instant::now() + self.timer.head_timeout;
            self.sleep.as_mut().reset(deadline.into());
        }
        self.sleep.as_mut().poll(context)
    }
}
