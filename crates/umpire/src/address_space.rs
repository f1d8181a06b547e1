//! Living within `ulimit -v`.

use std::{env, fs, os::unix::process::CommandExt, process::Command};

const ARENAS: &str = "MALLOC_ARENA_MAX";
/// With this much, the arenas leave room enough.
const ROOMY_BYTES: u64 = 16 << 30;

/// glibc reserves 64 MiB of address space for each thread, and mimalloc 128 MiB or more at a time, so under a cap
/// they leave none for the next thread's stack. Without unsafe code that can only be changed before a program
/// starts, so under a cap this starts the program again in its own place.
pub(crate) fn fit() {
    let limits = fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let cap = limits.lines().find_map(|line| {
        line.strip_prefix("Max address space")?.split_whitespace().next()?.parse::<u64>().ok()
    });
    if cap.is_some_and(|cap| cap < ROOMY_BYTES)
        && env::var_os(ARENAS).is_none()
        && let Ok(program) = env::current_exe()
    {
        // This returns only if it failed, and the cap may yet be enough.
        let _ = Command::new(program)
            .args(env::args_os().skip(1))
            .envs([(ARENAS, "1"), ("MIMALLOC_ARENA_RESERVE", "32M")])
            .exec();
    }
}
