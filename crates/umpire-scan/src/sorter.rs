//! Sorts more records than memory holds, through temporary files that vanish when closed.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    fs::File,
    io::{self, BufReader, BufWriter, Seek},
};

use bincode::{Decode, Encode, config::standard};
use rayon::slice::ParallelSliceMut;

/// This many runs of one size are merged into one, so that few files are ever open.
const FAN_IN: usize = 16;

/// Takes records in any order, and gives them back in order.
pub(crate) struct Sorter<T> {
    held: Vec<T>,
    most_held: usize,
    /// Each level's runs are `FAN_IN` times as long as those of the level before.
    levels: Vec<Vec<Run>>,
}

impl<T: Ord + Send + Encode + Decode<()>> Sorter<T> {
    pub(crate) fn new(most_held: usize) -> Self {
        Self { held: Vec::new(), most_held, levels: Vec::new() }
    }

    pub(crate) fn push(&mut self, record: T) -> io::Result<()> {
        self.held.push(record);
        if self.held.len() >= self.most_held { self.spill() } else { Ok(()) }
    }

    pub(crate) fn sorted(mut self) -> io::Result<Merge<T>> {
        self.spill()?;
        Merge::new(self.levels.into_iter().flatten().collect())
    }

    fn spill(&mut self) -> io::Result<()> {
        self.held.par_sort_unstable();
        let mut run = Run::write(self.held.drain(..).map(Ok))?;
        for level in &mut self.levels {
            level.push(run);
            if level.len() < FAN_IN {
                return Ok(());
            }
            run = Run::write(Merge::<T>::new(std::mem::take(level))?)?;
        }
        self.levels.push(vec![run]);
        Ok(())
    }
}

/// An unnamed file in the system's temporary folder.
pub(crate) fn scratch_file() -> io::Result<File> {
    tempfile::tempfile().map_err(scratch_error)
}

fn scratch_error(cause: impl std::fmt::Display) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(format!(
        "the scan can't use its temporary files in {} (TMPDIR chooses the folder): {cause}",
        folder.display()
    ))
}

/// A file of records in order.
struct Run {
    file: BufReader<File>,
    left: u64,
}

impl Run {
    fn write<T: Encode>(records: impl Iterator<Item = io::Result<T>>) -> io::Result<Self> {
        let (mut writer, mut left) = (BufWriter::new(scratch_file()?), 0);
        for record in records {
            bincode::encode_into_std_write(record?, &mut writer, standard()).map_err(scratch_error)?;
            left += 1;
        }
        let mut file = writer.into_inner().map_err(scratch_error)?;
        file.rewind().map_err(scratch_error)?;
        Ok(Self { file: BufReader::new(file), left })
    }

    fn read<T: Decode<()>>(&mut self) -> io::Result<Option<T>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        bincode::decode_from_reader(&mut self.file, standard()).map(Some).map_err(scratch_error)
    }
}

/// The records of several runs, in order.
pub(crate) struct Merge<T> {
    runs: Vec<Run>,
    heads: BinaryHeap<Reverse<(T, usize)>>,
}

impl<T: Ord + Decode<()>> Merge<T> {
    fn new(runs: Vec<Run>) -> io::Result<Self> {
        let mut merge = Self { runs, heads: BinaryHeap::new() };
        (0..merge.runs.len()).try_for_each(|run| merge.refill(run))?;
        Ok(merge)
    }

    fn refill(&mut self, run: usize) -> io::Result<()> {
        self.heads.extend(self.runs[run].read()?.map(|record| Reverse((record, run))));
        Ok(())
    }
}

impl<T: Ord + Decode<()>> Iterator for Merge<T> {
    type Item = io::Result<T>;

    fn next(&mut self) -> Option<io::Result<T>> {
        let Reverse((record, run)) = self.heads.pop()?;
        Some(self.refill(run).map(|()| record))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_through_several_levels_with_few_records_held_and_few_files_open() {
        for count in [0, 1, 3, 48, 1_000] {
            let mut records: Vec<u32> = (0..count).map(|index| index * 7_919 % 257).collect();
            let mut sorter = Sorter::new(3);
            for &record in &records {
                sorter.push(record).unwrap();
                assert!(sorter.held.len() < 3);
                assert!(sorter.levels.iter().flatten().count() < 3 * FAN_IN);
            }
            records.sort_unstable();
            assert_eq!(sorter.sorted().unwrap().collect::<io::Result<Vec<_>>>().unwrap(), records);
        }
    }

    #[test]
    fn a_file_cut_short_is_an_error() {
        let run = Run::write([1_u32, 2].into_iter().map(Ok)).unwrap();
        run.file.get_ref().set_len(1).unwrap();
        let error = Merge::<u32>::new(vec![run]).unwrap().next().unwrap().unwrap_err();
        assert!(error.to_string().contains("temporary files"), "{error}");
    }
}
