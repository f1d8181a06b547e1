//! Measures Umpire beside its baselines, in one run. `cargo xtask bench` builds and installs what this needs.

mod boards;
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
    /// The folder of the release build. Scratch ledgers go there too, so that they are on a real disk
    #[arg(long, hide = true)]
    build: PathBuf,
    /// The folder of the built example modules
    #[arg(long, hide = true)]
    modules: PathBuf,
    /// A nats-server that is fit for production, for the cluster
    #[arg(long, hide = true)]
    nats_server: PathBuf,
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
}

fn main() -> anyhow::Result<()> {
    let Arguments { json, quick, only, build, modules, nats_server, redis_server, runner } =
        Arguments::parse();
    let umpire = Umpire::new(&build);
    let mut figures = Figures::default();
    for part in Part::value_variants().iter().filter(|part| only.is_empty() || only.contains(part)) {
        match part {
            Part::Instructions => instructions::measure(&build, &mut figures),
            Part::Postgres => postgres::measure(if quick { 5 } else { 10 }, &mut figures),
            Part::Ledger => growth::measure(&umpire, if quick { 6 } else { 20 }, &mut figures),
            Part::History => history::measure(&umpire, if quick { 6 } else { 29 }, &mut figures),
            Part::Http => http::measure(&umpire, if quick { 2 } else { 4 }, &mut figures),
            Part::Clients => clients::measure(&umpire, if quick { 100_000 } else { 300_000 }, &mut figures),
            Part::Cluster => {
                cluster::measure(&umpire, &nats_server, if quick { 20_000 } else { 100_000 }, &mut figures)
            }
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
            Part::Import => import::measure(&umpire, &mut figures),
        }?;
    }
    figures.compare();
    println!("{}", if json { figures.to_json() } else { figures.to_table() });
    Ok(())
}
