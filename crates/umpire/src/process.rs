//! What the command sets up in its own process, before it does anything else.

use std::env;

/// Compose and systemd pass a variable that has no value as an empty one, so empty means unset.
pub(crate) fn ignoring_empty_variables(command: clap::Command) -> clap::Command {
    let command = command.mut_args(|argument| {
        let is_empty = argument.get_env().and_then(env::var_os).is_some_and(|value| value.is_empty());
        if is_empty { argument.env(None) } else { argument }
    });
    command.mut_subcommands(ignoring_empty_variables)
}

/// Makes all that this process creates its owner's alone.
pub(crate) fn keep_files_private() {
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
}

/// Makes a write past the limit on file size fail as on a full disk. By default it would kill the process, with no word.
pub(crate) fn survive_file_size_limit() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let _inside = runtime.enter();
        // Tokio's handler stays for the life of the process, even with nobody listening.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    }
    Ok(())
}
