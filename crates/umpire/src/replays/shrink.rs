//! `umpire shrink`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
};

use anyhow::{Context, bail, ensure};
use umpire_core::{Replay, words::count};
use umpire_testing::shrink::Shrinker;

use super::files::Source;
use crate::{
    exit::{Exit, Refused},
    json_layout,
    module_files::ModuleFiles,
    terminal,
};

/// What a shell exits with when it can't run a command, or can't find it.
const NOT_RUN: [i32; 2] = [126, 127];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A replay file, or - for standard input
    file: PathBuf,
    /// A shell command that fails on this replay. Each candidate's path takes the place of {} or $1, or else comes last
    #[arg(long, value_name = "COMMAND")]
    check: String,
    /// Write the result here, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    modules: ModuleFiles,
}

pub(super) fn run(Arguments { file, check, output, modules }: &Arguments) -> anyhow::Result<Exit> {
    let catalogue = modules.catalogue()?;
    let source = Source::new(file);
    let original = source.replay(&catalogue).with_context(|| source.name())?;
    let shrinker = Shrinker::new(&catalogue, &original).with_context(|| source.name())?;
    let output = output.as_ref().filter(|path| *path != Path::new("-"));
    if let Some(path) = output {
        let is_original =
            fs::canonicalize(path).is_ok_and(|path| fs::canonicalize(file).is_ok_and(|file| file == path));
        ensure!(
            !is_original,
            "-o names the original, which a wrong command could cut to nothing: name another file"
        );
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        ensure!(folder.is_none_or(Path::is_dir), "can't write {}: there is no such folder", path.display());
    }
    let folder = tempfile::tempdir().context("can't make a temporary folder")?;
    let path = folder.path().join("replay.json");
    let command = with_path(check, &path)?;
    let run_on = |replay: &Replay| {
        fs::write(&path, json_layout::readable(replay)? + "\n").context("can't write a temporary file")?;
        run_in_shell(&command, &path)
    };

    let (failure, complaint) = run_on(&shrinker.whole())?;
    if failure.code().is_some_and(|code| NOT_RUN.contains(&code)) {
        bail!("the command can't be run: {complaint}");
    }
    if failure.success() {
        bail!(Refused(
            "the command passes on this replay once its claim is true, so there is nothing to shrink: \
             it should play the inputs with your client, and fail if the result isn't the claim"
                .to_owned()
        ));
    }
    let mut runs = 1_u64;
    let smallest = shrinker.shrink(|candidate| {
        runs += 1;
        // Another status is another failure, such as a file that the command can't read.
        anyhow::Ok(run_on(candidate)?.0 == failure)
    })?;

    let text = json_layout::readable(&smallest)?;
    match output {
        Some(path) => {
            fs::write(path, text + "\n").with_context(|| format!("can't write {}", path.display()))?
        }
        None => terminal::print(text)?,
    }
    let before = count(original.inputs.named().len() as u64, "input");
    terminal::warn(format!("Cut {before} to {}, in {}.", smallest.inputs.named().len(), count(runs, "run")));
    if smallest.inputs.size() == 0 {
        terminal::warn(format!(
            "umpire: the command fails with no inputs too, so it may fail on any file: {complaint}"
        ));
        return Ok(Exit::Failed);
    }
    Ok(Exit::Fine)
}

fn with_path(check: &str, path: &Path) -> anyhow::Result<String> {
    let path = path.to_string_lossy();
    let path = shlex::try_quote(&path)?;
    Ok(if check.contains("{}") {
        check.replace("{}", &path)
    } else if check.contains("$1") {
        check.to_owned()
    } else {
        format!("{} {path}", check.trim_end())
    })
}

/// Returns how the command ended, and the last line that it wrote on standard error.
fn run_in_shell(command: &str, path: &Path) -> anyhow::Result<(ExitStatus, String)> {
    let mut shell = Command::new("sh");
    shell.args(["-c", command, "sh"]).arg(path).stdin(fs::File::open(path)?).stdout(Stdio::null());
    let ended = shell.output().context("can't run sh")?;
    let complaint =
        String::from_utf8_lossy(&ended.stderr).lines().last().unwrap_or("it said nothing").to_owned();
    Ok((ended.status, complaint))
}
