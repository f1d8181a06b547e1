//! A child process, which is killed when it is dropped. No process but it and its runners is ever signalled.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
};

use anyhow::{Context, bail};
use rustix::process::{Pid, Signal, kill_process};

pub(crate) struct Process {
    child: Child,
    /// Its standard output, since it started.
    pub(crate) output: PathBuf,
    /// Its standard error, after that of earlier processes of its name.
    pub(crate) log: PathBuf,
}

impl Process {
    pub(super) fn spawn(command: &mut Command, folder: &Path, name: &str) -> anyhow::Result<Self> {
        let (output, log) = (folder.join(format!("{name}.out")), folder.join(format!("{name}.log")));
        // Without the caller's UMPIRE_ variables, which could point it at a real ledger.
        for (variable, _) in std::env::vars_os() {
            if variable.to_string_lossy().starts_with("UMPIRE_") {
                command.env_remove(variable);
            }
        }
        let child = command
            .stdin(Stdio::null())
            .stdout(File::create(&output)?)
            .stderr(File::options().create(true).append(true).open(&log)?)
            .spawn()
            .with_context(|| format!("can't run {}", command.get_program().display()))?;
        Ok(Self { child, output, log })
    }

    pub(super) fn ended(&mut self) -> anyhow::Result<Option<ExitStatus>> {
        Ok(self.child.try_wait()?)
    }

    /// Fails if it has ended by itself.
    pub(crate) fn check_alive(&mut self) -> anyhow::Result<()> {
        match self.ended()? {
            Some(status) => bail!("a process ended by itself ({status}): see {}", self.log.display()),
            None => Ok(()),
        }
    }

    /// An id can't be reused until its process has been waited for, so this reaches only our child.
    fn signal(&mut self, signal: Signal) -> anyhow::Result<()> {
        self.check_alive()?;
        Ok(kill_process(Pid::from_child(&self.child), signal)?)
    }

    pub(crate) fn pause(&mut self) -> anyhow::Result<()> {
        self.signal(Signal::STOP)
    }

    pub(crate) fn resume(&mut self) -> anyhow::Result<()> {
        self.signal(Signal::CONT)
    }

    pub(crate) fn kill(&mut self) -> anyhow::Result<()> {
        self.signal(Signal::KILL)?;
        self.child.wait()?;
        Ok(())
    }

    /// Returns how many it killed. The process is paused meanwhile, so it can't wait for one and free its id.
    pub(crate) fn kill_runners(&mut self) -> anyhow::Result<usize> {
        self.pause()?;
        let runners = super::children::children_of(self.child.id());
        let ids = runners.into_iter().filter_map(|id| Pid::from_raw(id as i32));
        let killed = ids.filter(|&id| kill_process(id, Signal::KILL).is_ok()).count();
        self.resume().map(|()| killed)
    }

    /// Asks it to stop. [`Self::ended`] says when it has.
    pub(super) fn terminate(&mut self) -> anyhow::Result<()> {
        self.signal(Signal::TERM)
    }

    pub(super) fn first_line(&self) -> anyhow::Result<Option<String>> {
        Ok(fs::read_to_string(&self.output)?.split_once('\n').map(|(line, _)| line.to_owned()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
