//! Giving one process a wrong clock, with libfaketime.

use std::{io, process::Command};

/// The variables that put a process's wall clock this many seconds ahead.
pub(crate) fn variables(seconds: i64) -> io::Result<[(&'static str, String); 3]> {
    // The `faketime` program would stand between us and the process, so it is only asked where its library is.
    let asked = Command::new("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output();
    let asked = asked
        .map_err(|error| io::Error::other(format!("can't run faketime, which must be installed: {error}")))?;
    Ok([
        ("LD_PRELOAD", String::from_utf8_lossy(&asked.stdout).trim().to_owned()),
        ("FAKETIME", format!("{seconds:+}")),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1".to_owned()),
    ])
}
