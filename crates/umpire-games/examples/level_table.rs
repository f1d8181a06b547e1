//! Prints how three shooters fare on the Bubble levels, by band, as the table in `docs/games/bubble.md`.

use umpire_games::bubble::{Level, Shooter, Trial};

/// The first and last level of each band, and the seeds that each of its levels is played on.
const BANDS: [(u16, u16, u64); 7] = [
    (1, 10, 100),
    (11, 20, 100),
    (21, 30, 100),
    (31, 40, 100),
    (41, 50, 100),
    (51, 60, 100),
    (61, 1_000, 10),
];

fn main() {
    println!(
        "| Levels | Seeds | Budget | Solver's median shots | Solver wins | Solver, three stars | Plain wins \
         | Plain, three stars | Random wins |\n|---|---|---|---|---|---|---|---|---|"
    );
    for (first, last, seeds) in BANDS {
        let levels: Vec<Level> = (first..=last).filter_map(Level::get).collect();
        let [solver, plain, random] = [Shooter::Solver, Shooter::Plain, Shooter::Random].map(|shooter| {
            levels.iter().map(|&level| Trial::run(level, shooter, 0..seeds)).collect::<Vec<_>>()
        });
        let budgets = || levels.iter().map(|level| level.shots);
        println!(
            "| {first}-{last} | {seeds} | {}-{} | {} | {} | {} | {} | {} | {} |",
            budgets().min().unwrap_or(0),
            budgets().max().unwrap_or(0),
            pooled(&solver).median(|won| won.shots).unwrap_or(0),
            share(&solver, 1),
            share(&solver, 3),
            share(&plain, 1),
            share(&plain, 3),
            share(&random, 1),
        );
    }
}

fn pooled(trials: &[Trial]) -> Trial {
    Trial(trials.iter().flat_map(|trial| trial.0.iter().copied()).collect())
}

/// The share of attempts with at least `stars` over the band, then on its lowest and highest level.
fn share(trials: &[Trial], stars: u8) -> String {
    let by_level = || trials.iter().map(|trial| trial.per_mille(stars) / 10);
    let all = pooled(trials).per_mille(stars);
    format!(
        "{}.{}% ({}-{})",
        all / 10,
        all % 10,
        by_level().min().unwrap_or(0),
        by_level().max().unwrap_or(0)
    )
}
