//! Reads the config file that a tester's command is given.

use std::path::Path;

use umpire_service::Settings;

use crate::terminal;

/// The file's settings. Its warnings go to standard error.
pub(crate) fn settings(path: &Path) -> anyhow::Result<Settings> {
    let (settings, warnings) = Settings::load(path)?;
    warnings.iter().for_each(|warning| terminal::warn(format!("warning: {warning}")));
    Ok(settings)
}
