//! Work on many files with every core, in order and in bounded memory.

use std::{fs, num::NonZero, thread};

use rayon::prelude::*;

/// Results wait for their turn, so this is the most that are held at once.
const BATCH: usize = 1_024;
/// glibc reserves up to 128 MiB of address space for each thread's heap, and a thread may hold a large file.
const ADDRESS_SPACE_PER_THREAD: usize = 256 << 20;

/// Gives `take` the result of `work` on each item, in the items' order.
pub(super) fn in_order<T: Send, R: Send>(
    mut items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut pool = None;
    loop {
        let batch: Vec<T> = items.by_ref().take(BATCH).collect();
        let pool = match batch.len() {
            0 => return Ok(()),
            1 => None,
            _ => pool.get_or_insert_with(start_pool).as_ref(),
        };
        match pool {
            Some(pool) => {
                let results: Vec<R> = pool.install(|| batch.into_par_iter().map(&work).collect());
                results.into_iter().try_for_each(&mut take)?;
            }
            None => batch.into_iter().map(&work).try_for_each(&mut take)?,
        }
    }
}

/// A thread for each core, as far as `ulimit -v` allows. Without a pool, the calling thread does the work.
fn start_pool() -> Option<rayon::ThreadPool> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = address_space_limit().map_or(cores, |limit| cores.min(limit / ADDRESS_SPACE_PER_THREAD));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    (threads > 1).then(|| pool.build().ok())?
}

fn address_space_limit() -> Option<usize> {
    let limits = fs::read_to_string("/proc/self/limits").ok()?;
    let figures = limits.lines().find_map(|line| line.strip_prefix("Max address space"))?;
    figures.split_whitespace().next()?.parse().ok()
}
