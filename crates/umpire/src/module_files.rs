//! Reads the modules that a command is given.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, ensure};
use umpire_core::{Catalogue, GameId, Manifest, Ruleset, Setup, json};
use umpire_modules::{Engine, MAX_MODULE_BYTES, Module, Program, Runners};
use umpire_service::Settings;

use crate::terminal;

/// The option of every command that plays replay files.
#[derive(clap::Args)]
pub(crate) struct ModuleFiles {
    /// Play a studio's own game by this module, whichever version a replay names. Repeat it for more games
    #[arg(long = "module", value_name = "MODULE", global = true)]
    modules: Vec<PathBuf>,
    /// The same, for the games of this program. It is one argument, which is split into words as a shell would
    #[arg(long = "runner", value_name = "COMMAND", global = true, value_parser = program)]
    programs: Vec<Program>,
}

/// The option of the commands that play a ledger's replays by their own versions.
#[derive(clap::Args)]
pub(crate) struct Builds {
    /// A program that has a build of a studio's game. With --data, those of the ledger's config are used too
    #[arg(long = "runner", value_name = "COMMAND", value_parser = program)]
    programs: Vec<Program>,
}

impl Builds {
    pub(crate) fn allow(&self) -> anyhow::Result<()> {
        if !self.programs.is_empty() {
            runners(None)?.allow(&self.programs);
        }
        Ok(())
    }
}

pub(crate) fn program(command: &str) -> Result<Program, &'static str> {
    let command = shlex::split(command).ok_or("it has a quote that is never closed")?;
    if command.is_empty() {
        Err("it names no program")
    } else {
        Ok(Program { command, ..Program::default() })
    }
}

/// Lets this command start the programs of the config that a data folder was last served with.
pub(crate) fn use_programs_of(data: &Path) -> anyhow::Result<()> {
    match Settings::runners_of(data) {
        Ok(programs) => runners(None)?.allow(&programs),
        Err(problem) => terminal::warn(format!("warning: the config's [[runners]] are not known: {problem}")),
    }
    Ok(())
}

pub(crate) fn games_of(program: &Program) -> anyhow::Result<Vec<Module>> {
    Ok(Module::all_of(runners(None)?, program, Manifest::ANY_VERSION)?)
}

impl ModuleFiles {
    /// The built-in games, and the modules'.
    pub(crate) fn catalogue(&self) -> anyhow::Result<Catalogue> {
        let mut catalogue = umpire_games::catalogue().clone();
        let mut modules = self.modules.iter().map(|path| load(path)).collect::<anyhow::Result<Vec<_>>>()?;
        for program in &self.programs {
            modules.extend(games_of(program)?);
        }
        for module in modules {
            let game = &module.manifest().game;
            ensure!(
                catalogue.newest(game.name()).is_none(),
                "--module or --runner is given twice for {game}"
            );
            catalogue = catalogue.with(Arc::new(module));
        }
        Ok(catalogue)
    }
}

/// This command's runners. The first call chooses their engine.
pub(crate) fn runners(engine: Option<Engine>) -> anyhow::Result<&'static Runners> {
    static RUNNERS: OnceLock<Runners> = OnceLock::new();
    if let Some(runners) = RUNNERS.get() {
        return Ok(runners);
    }
    let runners = Runners::new(engine)?;
    runners.engine().map_err(anyhow::Error::msg)?;
    Ok(RUNNERS.get_or_init(|| runners))
}

pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut file = Vec::new();
    File::open(path)
        .and_then(|opened| opened.take(MAX_MODULE_BYTES as u64 + 1).read_to_end(&mut file))
        .with_context(|| format!("can't read {}", path.display()))?;
    ensure!(
        file.len() <= MAX_MODULE_BYTES,
        "{}: a module has at most 1 MiB, and this has more",
        path.display()
    );
    Ok(file)
}

pub(crate) fn load(path: &Path) -> anyhow::Result<Module> {
    Module::load(runners(None)?, &read(path)?, Manifest::ANY_VERSION)
        .with_context(|| path.display().to_string())
}

/// The setup of a module's game, from the text of `--setup`.
pub(crate) fn setup(game: &GameId, text: &str) -> anyhow::Result<Setup> {
    let fields = json::read(text.as_bytes()).context("--setup")?;
    Setup::from_fields(game.clone(), fields).context("--setup")
}
