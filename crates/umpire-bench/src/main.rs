//! Measures Umpire beside its baselines, in one run. `cargo xtask bench` builds and installs what this needs.

mod bare_server;
mod boards;
mod callgrind;
mod clients;
mod cluster;
mod cores;
mod crowding;
mod feed;
mod figures;
mod growth;
mod history;
mod http;
mod idle;
mod import;
mod instructions;
mod load;
mod nats;
mod node;
mod own_games;
mod postgres;
mod process;
mod programs;
mod redis;
mod runaway;
mod scan;
mod songs;
mod studio;
mod waits;
mod workload;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::{figures::Figures, process::Umpire};

/// As in `umpire`, whose ledger code is measured here.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "cargo xtask bench")]
struct Arguments {
    /// Print one JSON object, in place of a table
    #[arg(long)]
    json: bool,
    /// Make shorter runs, and a ledger that grows to 600,000 sessions, not 2,000,000
    #[arg(long)]
    quick: bool,
    /// Measure only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Another release's binary, to measure beside this one in the parts `song` and `clients`
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// The folder of the release build. Scratch ledgers go there too, so that they are on a real disk
    #[arg(long, hide = true)]
    build: PathBuf,
    /// The folder of the built example modules
    #[arg(long, hide = true)]
    modules: PathBuf,
    /// For the boards' baseline
    #[arg(long, hide = true)]
    redis_server: PathBuf,
    /// The command of an example's runner, with a word on each line
    #[arg(long, hide = true)]
    runner: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Instructions,
    Song,
    Postgres,
    Ledger,
    History,
    Http,
    Clients,
    Cluster,
    Scan,
    Feed,
    Crowding,
    Nats,
    Cores,
    Modules,
    Programs,
    Saves,
    Boards,
    Backlog,
    Runaway,
    Idle,
    Import,
    Waits,
}

fn main() -> anyhow::Result<()> {
    if std::env::args().nth(1).as_deref() == Some(bare_server::ARGUMENT) {
        return bare_server::serve();
    }
    let Arguments { json, quick, only, against, build, modules, redis_server, runner } = Arguments::parse();
    let umpire = Umpire::new(build.join("umpire"), &build);
    let other = against.map(|program| Umpire::new(program, &build));
    let mut figures = Figures::default();
    for part in Part::value_variants().iter().filter(|part| only.is_empty() || only.contains(part)) {
        match part {
            Part::Instructions => instructions::of_engines(&build, &mut figures),
            Part::Song => instructions::of_service(&umpire, other.as_ref(), &mut figures),
            Part::Postgres => postgres::measure(if quick { 5 } else { 10 }, &mut figures),
            Part::Ledger => growth::measure(&umpire, if quick { 6 } else { 20 }, &mut figures),
            Part::History => history::measure(&umpire, if quick { 6 } else { 29 }, &mut figures),
            Part::Http => http::measure(&umpire, if quick { 2 } else { 4 }, &mut figures),
            Part::Clients => {
                clients::measure(&umpire, other.as_ref(), if quick { 100_000 } else { 300_000 }, &mut figures)
            }
            Part::Cluster => cluster::measure(&umpire, if quick { 20_000 } else { 100_000 }, &mut figures),
            Part::Scan => scan::measure(&umpire, if quick { 40_000 } else { 200_000 }, &mut figures),
            Part::Feed => feed::measure(&umpire, &mut figures),
            Part::Crowding => crowding::measure(&umpire, &mut figures),
            Part::Nats => nats::measure(&umpire, if quick { 1 } else { 2 }, &mut figures),
            Part::Cores => cores::measure(&umpire, &mut figures),
            Part::Modules => {
                own_games::rates(&umpire, &modules, if quick { 10_000 } else { 30_000 }, &mut figures)
            }
            Part::Programs => programs::measure(
                &umpire,
                &modules,
                &runner,
                if quick { 10_000 } else { 30_000 },
                &mut figures,
            ),
            Part::Saves => {
                own_games::saves(&umpire, &modules, if quick { 10_000 } else { 30_000 }, &mut figures)
            }
            Part::Boards => {
                boards::measure(&umpire, &redis_server, if quick { 200_000 } else { 1_000_000 }, &mut figures)
            }
            Part::Backlog => own_games::backlog(&umpire, &modules, &mut figures),
            Part::Runaway => runaway::measure(&umpire, &modules, &mut figures),
            Part::Idle => idle::measure(&umpire, &mut figures),
            Part::Waits => {
                waits::measure(&umpire, &modules, if quick { 5_000 } else { 20_000 }, &mut figures)
            }
            Part::Import => import::measure(&umpire, &mut figures),
        }?;
    }
    figures.compare();
    println!("{}", if json { figures.to_json() } else { figures.to_table() });
    Ok(())
}
