//! One runner: sends it requests, and watches its time and its memory until it answers.

use std::{
    collections::HashSet,
    fs,
    io::{self, BufRead, BufReader, ErrorKind, Read, Write},
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    process::{Child, Command, ExitStatus},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::sharing::Share;
use crate::{
    fault::{Fault, KILLED, MEMORY_BYTES, OUT_OF_MEMORY, excerpt},
    protocol::Answer,
};

/// How often a runner that has not answered is looked at.
const LOOK_EVERY: Duration = Duration::from_millis(10);
/// A runner that gets no further in this many looks has hung. Looks are counted, and not seconds, because the whole
/// machine may have been paused.
const LOOKS_UNTIL_HUNG: u32 = 1_000;
/// A process that is dying closes its output a moment before its status can be read.
const LOOKS_UNTIL_ENDED: u32 = 100;
/// Less than this is no progress, since a runtime's own threads use a little while the rules are blocked.
const PROGRESS: Duration = Duration::from_millis(50);
const KEPT_ERROR_BYTES: usize = 4 << 10;

/// It is killed when this is dropped.
pub(crate) struct Process {
    child: Child,
    is_reaped: bool,
    /// Its standard input and output. Unlike a pipe, a socket can be read with a timeout.
    line: BufReader<UnixStream>,
    errors: UnixStream,
    error_text: Vec<u8>,
    /// The names of the code that it has been sent.
    pub(super) loaded: HashSet<String>,
    /// How many answers it owes. While it owes any, it can't be given to another play.
    pub(super) owed: usize,
    pub(super) answers: u64,
}

/// What a process has used.
struct Usage {
    time: Duration,
    bytes: u64,
}

impl Process {
    pub(super) fn spawn(mut command: Command) -> io::Result<Self> {
        let (line, its_line) = UnixStream::pair()?;
        let (errors, its_errors) = UnixStream::pair()?;
        line.set_read_timeout(Some(LOOK_EVERY))?;
        line.set_write_timeout(Some(LOOK_EVERY * LOOKS_UNTIL_HUNG))?;
        errors.set_nonblocking(true)?;
        command.stdin(OwnedFd::from(its_line.try_clone()?)).stdout(OwnedFd::from(its_line));
        let child = command.stderr(OwnedFd::from(its_errors)).spawn()?;
        let line = BufReader::new(line);
        Ok(Self {
            child,
            is_reaped: false,
            line,
            errors,
            error_text: Vec::new(),
            loaded: HashSet::new(),
            owed: 0,
            answers: 0,
        })
    }

    /// Sends some requests. Unless there is only one, they must fit in the socket's buffer, as nobody reads meanwhile.
    pub(super) fn send(&mut self, lines: &[u8], count: usize) -> Result<(), Fault> {
        self.owed += count;
        // What it printed during earlier plays would hide the cause of its death in this one.
        if self.answers > 0 {
            self.read_errors();
            self.error_text.clear();
        }
        self.line.get_mut().write_all(lines).map_err(|_| self.death())
    }

    /// The next answer, and about how much processor time it took.
    pub(super) fn receive(
        &mut self,
        allowed: Duration,
        mut share: Share<'_>,
    ) -> Result<(Answer, Duration), Fault> {
        let began = Instant::now();
        let mut line = Vec::new();
        // Most answers come before the first look, and then the clock is a cheaper measure.
        let mut watch: Option<Watch> = None;
        loop {
            let room = MEMORY_BYTES - line.len() as u64;
            match (&mut self.line).take(room).read_until(b'\n', &mut line) {
                Ok(_) if line.ends_with(b"\n") => break,
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                _ => return Err(self.death()),
            }
            self.read_errors();
            let Usage { time, bytes } = self.usage(began);
            let watch = watch.get_or_insert_with(|| Watch::new(time));
            watch.note(time);
            if bytes > MEMORY_BYTES {
                return Err(Fault::Runner(OUT_OF_MEMORY.to_owned()));
            } else if watch.used > allowed {
                return Err(Fault::OutOfTime(allowed));
            } else if watch.idle_looks > LOOKS_UNTIL_HUNG {
                return Err(Fault::Runner("the runner hung".to_owned()));
            }
            let may_run = share.may_run(watch.used)?;
            if may_run == watch.is_paused {
                self.signal(if may_run { Signal::CONT } else { Signal::STOP });
                watch.is_paused = !may_run;
            }
        }
        if watch.as_ref().is_some_and(|watch| watch.is_paused) {
            self.signal(Signal::CONT);
        }
        let answer = serde_json::from_slice(&line).map_err(|_| {
            Fault::Runner(format!(
                "the runner printed {:?}, which is no answer",
                excerpt(&String::from_utf8_lossy(&line))
            ))
        })?;
        self.owed -= 1;
        self.answers += 1;
        Ok((answer, watch.map_or_else(|| began.elapsed().min(LOOK_EVERY), |watch| watch.used)))
    }

    /// The memory that it holds.
    pub(super) fn bytes(&self) -> u64 {
        self.usage(Instant::now()).bytes
    }

    pub(super) fn has_ended(&mut self) -> bool {
        self.is_reaped = !matches!(self.child.try_wait(), Ok(None));
        self.is_reaped
    }

    /// Where there is no /proc, the time since `began` stands in for processor time, and memory is not watched.
    fn usage(&self, began: Instant) -> Usage {
        let read = || {
            let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).ok()?;
            // These are the fields after the program's name, which is the second.
            let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
            let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
            let ticks = field(14)? + field(15)?;
            let time = Duration::from_millis(1_000 * ticks / rustix::param::clock_ticks_per_second());
            Some(Usage { time, bytes: field(24)? * rustix::param::page_size() as u64 })
        };
        read().unwrap_or_else(|| Usage { time: began.elapsed(), bytes: 0 })
    }

    fn signal(&self, signal: Signal) {
        // If it has died, the next read says so.
        let _ = kill_process_group(Pid::from_child(&self.child), signal);
    }

    /// Keeps the start of its standard error, and drops the rest, so that a runner which prints is not blocked.
    fn read_errors(&mut self) {
        let _ = (&self.errors).take(1 << 20).read_to_end(&mut self.error_text);
        self.error_text.truncate(KEPT_ERROR_BYTES);
    }

    /// Kills it, with any process that it has started.
    fn end(&mut self) -> io::Result<ExitStatus> {
        // Once it has been waited for, its number may be another's.
        if !self.is_reaped {
            self.signal(Signal::KILL);
        }
        self.is_reaped = true;
        self.child.wait()
    }

    /// Whether it ends soon, with no signal from us. It is not reaped, so [`Self::end`] still kills its group.
    fn ends_unaided(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        for _ in 0..LOOKS_UNTIL_ENDED {
            if !matches!(waitid(WaitId::Pid(Pid::from_child(&self.child)), options), Ok(None)) {
                return true;
            }
            thread::sleep(LOOK_EVERY);
        }
        false
    }

    /// Why it can no longer be reached.
    fn death(&mut self) -> Fault {
        let ended_unaided = self.ends_unaided();
        let status = self.end();
        self.read_errors();
        let printed = String::from_utf8_lossy(&self.error_text);
        if printed.contains("out of memory") {
            return Fault::Runner(OUT_OF_MEMORY.to_owned());
        }
        if let Some(status) = status.as_ref().ok().filter(|&&status| ended_unaided && is_kill(status)) {
            return Fault::Unavailable(format!("{KILLED} ({status})"));
        }
        let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        Fault::Runner(excerpt(&format!("the runner ended ({status}) {printed}")))
    }
}

/// Whether a process was ended as an operator ends one, or as the kernel does when memory is short. No crash looks so.
pub(super) fn is_kill(status: ExitStatus) -> bool {
    [Signal::KILL, Signal::TERM].iter().any(|signal| status.signal() == Some(signal.as_raw()))
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// What is known of a request that is taking a while.
struct Watch {
    /// The process's time at the first look.
    first: Duration,
    used: Duration,
    /// What it had used when it last made progress.
    progress: Duration,
    idle_looks: u32,
    is_paused: bool,
}

impl Watch {
    fn new(first: Duration) -> Self {
        Self { first, used: LOOK_EVERY, progress: LOOK_EVERY, idle_looks: 0, is_paused: false }
    }

    fn note(&mut self, time: Duration) {
        self.used = LOOK_EVERY + time.saturating_sub(self.first);
        self.idle_looks += 1;
        if self.is_paused || self.used >= self.progress + PROGRESS {
            (self.progress, self.idle_looks) = (self.used, 0);
        }
    }
}
