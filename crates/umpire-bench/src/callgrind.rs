//! Counts a program's instructions and allocations.

use std::{fs, path::Path, process::Command};

use anyhow::Context;

/// The functions of mimalloc that Rust's allocator calls for new memory.
const ALLOCATORS: [&str; 3] = ["mi_malloc_aligned", "mi_zalloc_aligned", "mi_realloc_aligned"];

#[derive(Clone, Copy)]
pub(crate) struct Counts {
    pub(crate) instructions: f64,
    pub(crate) allocations: f64,
}

/// The same command under callgrind, which writes `profile` as the program ends.
pub(crate) fn wrap(command: &Command, profile: &Path) -> Command {
    let mut wrapped = Command::new("valgrind");
    wrapped.args(["--tool=callgrind", "--quiet", "--compress-strings=no", "--fair-sched=yes"]);
    wrapped.arg(format!("--callgrind-out-file={}", profile.display()));
    wrapped.arg(command.get_program()).args(command.get_args());
    wrapped.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    wrapped
}

impl Counts {
    pub(crate) fn read(profile: &Path) -> anyhow::Result<Self> {
        let profile = fs::read_to_string(profile)?;
        let summary = profile.lines().find_map(|line| line.strip_prefix("summary: "));
        let instructions = summary.context("callgrind gave no summary")?.trim().parse()?;
        // A call is a line that names the function, and then a line that counts the calls.
        let calls = profile.lines().zip(profile.lines().skip(1)).filter_map(|(function, calls)| {
            function.strip_prefix("cfn=").filter(|name| ALLOCATORS.contains(name))?;
            calls.strip_prefix("calls=")?.split(' ').next()?.parse::<f64>().ok()
        });
        Ok(Self { instructions, allocations: calls.sum() })
    }

    /// What each of `count` jobs cost, given a run that was the same but had none of them.
    pub(crate) fn each(self, without: Self, count: f64) -> Self {
        Self {
            instructions: (self.instructions - without.instructions) / count,
            allocations: (self.allocations - without.allocations) / count,
        }
    }
}
