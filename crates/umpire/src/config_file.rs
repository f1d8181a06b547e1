//! Reads the config file that a tester's command is given.

use std::path::Path;

use umpire_economy::Config;
use umpire_service::Settings;

use crate::terminal;

/// The file's economy. Its warnings go to standard error.
pub(crate) fn economy(path: &Path) -> anyhow::Result<Config> {
    let (settings, warnings) = Settings::load(path)?;
    warnings.iter().for_each(|warning| terminal::warn(format!("warning: {warning}")));
    Ok(settings.economy)
}
