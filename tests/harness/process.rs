//! A child process that can't outlive its test, and a port that stays its own over restarts.

use std::{
    fs::{self, File},
    net::{TcpListener, UdpSocket},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::atomic::{AtomicU32, Ordering},
    thread,
};

use super::eventually;

/// A free loopback port, below those that the system gives to outgoing connections.
pub(super) struct Port {
    pub(super) number: u16,
    /// Holding the number for UDP keeps other tests, in any process, off it while its server is down.
    _claim: UdpSocket,
}

impl Port {
    pub(super) fn claim() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let attempt = |_| {
            let offset =
                std::process::id().wrapping_mul(499).wrapping_add(NEXT.fetch_add(1, Ordering::Relaxed));
            let number = 20_000 + (offset % 10_000) as u16;
            let _claim = UdpSocket::bind(("127.0.0.1", number)).ok()?;
            drop(TcpListener::bind(("127.0.0.1", number)).ok()?);
            Some(Self { number, _claim })
        };
        (0..1_000).find_map(attempt).expect("a free loopback port")
    }
}

pub(super) struct Process {
    child: Child,
    out: PathBuf,
    err: PathBuf,
}

impl Process {
    /// Its output goes to `files` with the endings `.out` and `.err`.
    pub(super) fn spawn(command: &mut Command, files: &Path) -> Self {
        let (out, err) = (files.with_extension("out"), files.with_extension("err"));
        command.stdin(Stdio::null()).stdout(File::create(&out).unwrap()).stderr(File::create(&err).unwrap());
        let child = command.spawn().unwrap_or_else(|error| {
            panic!("can't run {:?}, which the tests need installed: {error}", command.get_program())
        });
        Self { child, out, err }
    }

    pub(super) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(super) fn out(&self) -> String {
        fs::read_to_string(&self.out).unwrap()
    }

    pub(super) fn err(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.err).unwrap_or_default()).into_owned()
    }

    pub(super) fn ended(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    /// Waits until it is ready, or has ended.
    pub(super) fn ready(&mut self, is_ready: impl Fn(&Self) -> bool) -> Result<(), ExitStatus> {
        eventually(|| match self.ended() {
            Some(status) => Ok(Err(status)),
            None if is_ready(self) => Ok(Ok(())),
            None => Err("the process is not ready".to_owned()),
        })
    }

    pub(super) fn signal(&mut self, name: &str) {
        assert_eq!(self.ended(), None, "the process has ended");
        let kill = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(super) fn wait(&mut self) -> ExitStatus {
        eventually(|| self.ended().ok_or_else(|| "the process has not ended".to_owned()))
    }

    pub(super) fn kill(&mut self) {
        // It may have ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            let log = self.err();
            let lines: Vec<_> = log.lines().collect();
            eprintln!("--- {}\n{}", self.err.display(), lines[lines.len().saturating_sub(20)..].join("\n"));
        }
    }
}
