//! `umpire ledger`: support's commands, and a ledger's upkeep.
//!
//! Every command but `restore`, `salvage` and `detach` talks HTTP, to a service of its own if the folder has none. So a folder and a URL
//! behave alike, and no rule is decided here.

mod backup;
mod balances;
mod batch;
mod board;
mod bulk_grant;
mod config;
mod connection;
mod correct;
mod csv_table;
mod destination;
mod detach;
mod erase;
mod export;
mod freeze;
mod games;
mod grant;
mod grants_file;
mod history;
mod id_list;
mod ids;
mod jobs;
mod look_ups;
mod new_player;
mod player;
mod players;
mod progress;
mod replay;
mod reset_clocks;
mod reverify;
mod salvage;
mod save;
mod scan;
mod search;
mod session;
mod shard_jobs;
mod spreadsheet;
mod staff;
mod stats;
mod time_phrase;
mod times;
mod whatif;

use std::path::PathBuf;

use umpire_api::JobKind;
use umpire_core::PlayerId;
use umpire_economy::Correction;

pub(crate) use self::{connection::Connection, look_ups::fetch_module};
use self::{connection::Place, times::Period};
use crate::{exit::Exit, process};

#[derive(clap::Args)]
#[command(after_help = times::HELP)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show a player's wallet, caps, unlocks, held rewards and notes
    Player {
        /// The player's account id
        #[arg(value_name = "PLAYER", allow_hyphen_values = true)]
        player: PlayerId,
        /// As they were at this time
        #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
        at: Option<String>,
    },
    /// Find players by part of their id, or list the frozen or the richest
    Players(players::Arguments),
    /// Explain all that has happened to a player, oldest first, with the wallet after each change
    History(history::Arguments),
    /// Write something down about a player, for other staff to see
    Note(player::NoteArguments),
    /// Explain a session, a grant or a spend
    Session {
        /// Its id, as `history` and `sessions` show it
        id: String,
    },
    /// Print a session's replay file, for `umpire verify` and `umpire trace`, or save many as fixtures
    Replay(replay::Arguments),
    /// Write one web page that shows a session's play, verdict and reward
    Report {
        /// A settled session's id
        session: String,
        #[command(flatten)]
        builds: crate::module_files::Builds,
        /// The page to write, or - for standard output
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Search sessions, oldest first. The list can be piped to a correction
    Sessions(search::Arguments),
    /// List and decide the sessions that wait for review
    #[command(subcommand)]
    Review(Review),
    /// Give to a player, or to each row of a CSV
    Grant(grant::Arguments),
    /// Stop a player from starting and spending, and hold their rewards
    Freeze {
        #[command(flatten)]
        arguments: freeze::Arguments,
        /// When it ends by itself, such as "2027-02-01 09:00" or "7 days" [default: never]
        #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
        until: Option<String>,
    },
    /// Let a frozen player start and spend again
    Unfreeze(freeze::Arguments),
    /// Erase a player for good: hide them now, and remove their id, notes and replays at the next compaction
    Erase(erase::Erase),
    /// Bring players' days, energy timers and cooldowns back from the future, after a clock was wrong
    ResetClocks(reset_clocks::Arguments),
    /// Show a player's save in a game, or set it
    Save(save::Arguments),
    /// Take back what a session, a grant or a spend recorded, even if that leaves a debt. A session also leaves its boards
    Reverse {
        #[command(flatten)]
        arguments: correct::Arguments,
        /// Also take back the levels, pets, watches, progress and best scores that came of it
        #[arg(long)]
        with_unlocks: bool,
    },
    /// Undo a reversal
    Reinstate(correct::Arguments),
    /// Return what a session's start cost. An open session becomes void
    Refund(correct::Arguments),
    /// Settle a rejected session by its true outcome
    Accept(correct::Arguments),
    /// Take back all that one bulk command did
    Undo(batch::Undo),
    /// List who has acted, and end one person's access
    #[command(subcommand)]
    Staff(staff::Command),
    /// Add the next version of one of your own games. The service may be running
    Publish(games::Publish),
    /// List the published versions of your own games
    Games,
    /// List, show, verify and close the leaderboards
    #[command(subcommand)]
    Board(board::Command),
    /// Change, show and list the economy's config, while serving
    #[command(subcommand)]
    Config(config::Command),
    /// Check the hash chain, and compare the projections with a fresh fold of the log
    Audit,
    /// Replace the projections with a fresh fold of the log
    Rebuild,
    /// Seal the log, finish erasures, drop old replays and trim the streams now, as the service does in time
    Compact(erase::Compact),
    /// Re-simulate the stored replays, and list each whose verdict would now differ
    Reverify(reverify::Arguments),
    /// Decide real starts and plays again under another config or module, and compare the payouts. It writes nothing
    Whatif(whatif::Arguments),
    /// Look across sessions and players for signs of automated play
    Scan(scan::Arguments),
    /// Show payouts and rejections by day, game and client
    Stats(Period),
    /// Show each currency's opening balance, sources, sinks and closing balance for a period
    Balances(balances::Arguments),
    /// Write the events as JSON Lines, CSV or an Excel workbook
    Export(export::Arguments),
    /// Write the whole ledger, without its keys, to one file. The service may be running
    Backup {
        /// The file to write, or - for standard output
        file: PathBuf,
    },
    /// Check a backup, and make a ledger of it in a new folder
    Restore(backup::Restore),
    /// Copy all that is sound in a damaged ledger to a new folder, and say what is not
    Salvage {
        /// The new ledger's folder
        #[arg(long, value_name = "DIR")]
        to: PathBuf,
        /// The ledger's id, if both ledger.json and the keys are lost. Its archive's folder and its backups have it
        #[arg(long, value_name = "ID")]
        ledger: Option<umpire_core::LedgerId>,
    },
    /// Take a stopped folder out of its cluster for good, so that it can be served and changed without NATS
    Detach,
}

#[derive(clap::Subcommand)]
enum Review {
    /// List the sessions that wait, with their signals
    List(search::Limit),
    /// Clear sessions, and pay what was held
    Approve(correct::Arguments),
    /// Deny what was held, or take back what was paid
    Reject(correct::Arguments),
}

impl Command {
    /// Whether it changes the ledger under somebody's name.
    fn records_a_name(&self) -> bool {
        match self {
            Self::Grant(_) | Self::Freeze { .. } | Self::Unfreeze(_) | Self::Publish(_) | Self::Erase(_) => {
                true
            }
            Self::Reverse { .. }
            | Self::Note(_)
            | Self::Undo(_)
            | Self::Reinstate(_)
            | Self::Refund(_)
            | Self::Accept(_)
            | Self::ResetClocks(_) => true,
            Self::Review(review) => !matches!(review, Review::List(_)),
            Self::Config(command) => matches!(command, config::Command::Apply(_)),
            Self::Staff(command) => !matches!(command, staff::Command::List),
            Self::Scan(arguments) => arguments.queue,
            Self::Save(arguments) => arguments.set.is_some(),
            _ => false,
        }
    }
}

pub(crate) fn run(Arguments { command, place }: Arguments, json: bool) -> anyhow::Result<Exit> {
    process::keep_files_private();
    let call = &place.into_call(json)?;
    call.warn_of_unused_options(command.records_a_name());
    match command {
        Command::Player { player, at } => player::show(call, &player, at.as_deref()),
        Command::Players(arguments) => players::run(call, arguments),
        Command::History(arguments) => history::run(call, arguments),
        Command::Note(arguments) => player::note(call, arguments),
        Command::Undo(arguments) => batch::undo(call, arguments),
        Command::Staff(command) => staff::run(call, command),
        Command::Balances(arguments) => balances::run(call, arguments),
        Command::Session { id } => session::show(call, &id),
        Command::Replay(arguments) => replay::run(call, &arguments),
        Command::Report { session, output, builds } => {
            builds.allow().and_then(|()| session::report(call, &session, &output))
        }
        Command::Sessions(arguments) => search::sessions(call, arguments),
        Command::Review(Review::List(limit)) => search::reviews(call, limit),
        Command::Review(Review::Approve(arguments)) => correct::run(call, Correction::Approve, arguments),
        Command::Review(Review::Reject(arguments)) => correct::run(call, Correction::Reject, arguments),
        Command::Grant(arguments) => grant::run(call, arguments),
        Command::Freeze { arguments, until } => freeze::run(call, arguments, true, until.as_deref()),
        Command::Unfreeze(arguments) => freeze::run(call, arguments, false, None),
        Command::Reverse { arguments, with_unlocks } => {
            correct::run(call, Correction::Reverse, correct::Arguments { with_unlocks, ..arguments })
        }
        Command::Reinstate(arguments) => correct::run(call, Correction::Reinstate, arguments),
        Command::Refund(arguments) => correct::run(call, Correction::Refund, arguments),
        Command::Accept(arguments) => correct::run(call, Correction::Accept, arguments),
        Command::Publish(arguments) => games::publish(call, arguments),
        Command::Config(command) => config::run(call, command),
        Command::Board(command) => board::run(call, command),
        Command::Games => games::list(call),
        Command::Erase(arguments) => erase::erase(call, arguments),
        Command::Save(arguments) => save::run(call, arguments),
        Command::ResetClocks(arguments) => reset_clocks::run(call, arguments),
        Command::Compact(arguments) => erase::compact(call, arguments),
        Command::Salvage { to, ledger } => salvage::run(call, &to, ledger),
        Command::Detach => detach::run(call),
        Command::Audit => jobs::run(call, JobKind::Audit),
        Command::Rebuild => jobs::run(call, JobKind::Rebuild),
        Command::Reverify(arguments) => reverify::run(call, &arguments),
        Command::Whatif(arguments) => whatif::run(call, &arguments),
        Command::Scan(arguments) => scan::run(call, &arguments),
        Command::Stats(period) => stats::run(call, &period),
        Command::Export(arguments) => export::run(call, arguments),
        Command::Backup { file } => backup::write(call, &file),
        Command::Restore(arguments) => backup::restore(call, &arguments),
    }
}
