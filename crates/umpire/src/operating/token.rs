//! `umpire token`.

use std::time::Duration;

use anyhow::ensure;
use umpire_api::Role;
use umpire_core::PlayerId;

use super::keys::Place;
use crate::terminal;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("bearer").required(true).args(["player", "staff"]))]
pub(crate) struct Arguments {
    #[command(flatten)]
    place: Place,
    /// The player's account id
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    player: Option<PlayerId>,
    /// The name that this person's corrections are recorded under
    #[arg(long, value_name = "NAME", requires = "role")]
    staff: Option<PlayerId>,
    /// The role of --staff: support, admin or backend
    #[arg(long, conflicts_with = "player")]
    role: Option<Role>,
    /// How many hours the token lasts
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u32).range(1..))]
    hours: u32,
}

pub(super) fn run(
    Arguments { place, player, staff, role, hours }: Arguments,
    json: bool,
) -> anyhow::Result<()> {
    ensure!(
        role != Some(Role::Player),
        "--role is support, admin or backend: for a player's token, use --player"
    );
    let (Some(name), role) = (player.or(staff), role.unwrap_or(Role::Player)) else {
        unreachable!("clap requires one")
    };
    let token = place.load_for_signing()?.token(&name, role, Duration::from_secs(3_600 * u64::from(hours)));
    if json { terminal::print_json(&serde_json::json!({"token": token})) } else { terminal::print(token) }
}
