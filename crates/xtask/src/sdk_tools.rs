//! Installs .NET, Mono and Godot under `target`. Each gets a launcher there, which needs no environment.

use std::{
    env, fs,
    path::{self, Path, PathBuf},
};

use anyhow::Context;

use crate::{
    debian::{self, Dependencies},
    install,
    shell::{self, command, target_dir},
};

/// The first Debian suite with Godot 4.5 or later.
const GODOT_SUITE: &str = "forky";

/// These keep the SDK off the network, and stop it from leaving build servers running.
const DOTNET_SETTINGS: [&str; 8] = [
    "DOTNET_NOLOGO=1",
    "DOTNET_CLI_TELEMETRY_OPTOUT=1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE=0",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
    "MSBUILDDISABLENODEREUSE=1",
    "NuGetAudit=false",
    "UseSharedCompilation=false",
];

/// The folder of the launchers.
pub(crate) fn folder() -> PathBuf {
    target_dir().join("tools/bin")
}

pub(crate) fn dotnet() -> anyhow::Result<PathBuf> {
    let program = install::conda_file("dotnet", "dotnet-sdk=10.0", "lib/dotnet/dotnet")?;
    let home = quoted(&target_dir().join("tools/home"));
    let settings = DOTNET_SETTINGS.join(" ");
    launcher("dotnet", &format!("export DOTNET_CLI_HOME={home} {settings}\nexec {}", quoted(&program)))
}

pub(crate) fn mono() -> anyhow::Result<PathBuf> {
    let program = install::conda_file("mono", "mono=6.12", "bin/mono")?;
    launcher("mono", &format!("exec {}", quoted(&program)))
}

/// The Godot that `GODOT` names, or else Debian's.
///
/// That needs a newer C library than this system may have, so it runs through the loader that came with it.
pub(crate) fn godot() -> anyhow::Result<PathBuf> {
    let home = quoted(&target_dir().join("tools/home"));
    if let Some(program) = env::var_os("GODOT") {
        return launcher("godot", &format!("export HOME={home}\nexec {}", quoted(&path::absolute(program)?)));
    }
    let root = target_dir().join("tools/debian/godot");
    let finished = root.join("unpacked");
    if !finished.exists() {
        debian::unpack(GODOT_SUITE, "godot", Dependencies::All, &root)
            .context("can't get Godot from Debian. Install Godot 4.5 or later, and name it in GODOT")?;
        fs::write(finished, "")?;
    }
    let libraries = root.join("usr/lib/x86_64-linux-gnu");
    let loader = quoted(&root.join("usr/lib64/ld-linux-x86-64.so.2"));
    let path = format!("{0}:{0}/pulseaudio", quoted(&libraries));
    let program = quoted(&root.join("usr/bin/godot"));
    launcher("godot", &format!("export HOME={home}\nexec {loader} --library-path {path} {program}"))
}

/// Writes a script that passes its arguments on to the last of these lines.
fn launcher(name: &str, lines: &str) -> anyhow::Result<PathBuf> {
    let path = folder().join(name);
    let script = format!("#!/bin/sh\n{lines} \"$@\"\n");
    if fs::read_to_string(&path).ok().as_ref() != Some(&script) {
        fs::create_dir_all(folder())?;
        fs::create_dir_all(target_dir().join("tools/home"))?;
        fs::write(&path, script)?;
        shell::read(command("chmod", &["+x"]).arg(&path))?;
    }
    Ok(path)
}

fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', r"'\''"))
}
