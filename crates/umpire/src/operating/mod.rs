//! The commands of those who run the service.

mod keys;
mod schemas;
mod serve;
mod token;

use std::path::PathBuf;

pub(crate) use serve::{address, stop_signal};
use umpire_service::Settings;

use crate::{exit::Exit, terminal};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Run the service: in one process, or with --nats, some of its roles
    Serve(Box<serve::Arguments>),
    /// Print a bearer token for a player or a member of staff
    Token(token::Arguments),
    /// Show and rotate the keys that sign tickets and tokens
    #[command(subcommand)]
    Keys(keys::Command),
    /// Check a config file, and print the whole config that it makes
    Config {
        /// Without one, the defaults are printed
        file: Option<PathBuf>,
    },
    /// Write the JSON Schemas and the OpenAPI document into a folder
    Schemas {
        /// Made if it is missing
        folder: PathBuf,
    },
}

pub(crate) fn run(command: Command, json: bool) -> anyhow::Result<Exit> {
    match command {
        Command::Serve(arguments) => serve::run(*arguments, json)?,
        Command::Token(arguments) => token::run(arguments, json)?,
        Command::Keys(command) => keys::run(command, json)?,
        Command::Config { file } => config(file, json)?,
        Command::Schemas { folder } => schemas::write(&folder)?,
    }
    Ok(Exit::Fine)
}

fn config(file: Option<PathBuf>, json: bool) -> anyhow::Result<()> {
    let (settings, warnings) = file.as_deref().map(Settings::load).transpose()?.unwrap_or_default();
    if json {
        terminal::print_json(&settings)?;
    } else {
        terminal::print(terminal::lines(&settings.to_toml()))?;
    }
    warnings.iter().for_each(|warning| terminal::warn(format!("warning: {warning}")));
    Ok(())
}
