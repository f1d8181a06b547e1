//! A sorted list that can say how many items come before one. It is a list of short runs, so an insertion moves little.

const LONGEST_RUN: usize = 512;

/// The items are handles. Their order is the caller's, who gives `is_before` for the place that it wants.
pub(super) struct Order<T> {
    /// None is empty.
    runs: Vec<Vec<T>>,
    length: usize,
}

/// A run, and a place in it. Past the last item, it is just after the last run.
#[derive(Clone, Copy)]
pub(super) struct Place(usize, usize);

impl<T: Copy + PartialEq> Order<T> {
    pub(super) fn of_sorted(items: &[T]) -> Self {
        Self { runs: items.chunks(LONGEST_RUN / 2).map(<[T]>::to_vec).collect(), length: items.len() }
    }

    pub(super) fn len(&self) -> usize {
        self.length
    }

    /// The place of the first item that is not before.
    pub(super) fn find(&self, is_before: impl Fn(T) -> bool) -> Place {
        let run = self.runs.partition_point(|run| run.last().is_some_and(|&last| is_before(last)));
        Place(run, self.runs.get(run).map_or(0, |run| run.partition_point(|&item| is_before(item))))
    }

    pub(super) fn count_before(&self, Place(run, index): Place) -> usize {
        self.runs[..run].iter().map(Vec::len).sum::<usize>() + index
    }

    /// The items before a place, nearest first.
    pub(super) fn before(&self, Place(run, index): Place) -> impl Iterator<Item = T> {
        let in_run = self.runs.get(run).map_or(&[][..], |run| &run[..index]);
        self.runs[..run].iter().flatten().chain(in_run).rev().copied()
    }

    /// The items from a place on.
    pub(super) fn from(&self, Place(run, index): Place) -> impl Iterator<Item = T> {
        self.runs[run..].iter().flatten().skip(index).copied()
    }

    pub(super) fn insert(&mut self, Place(run, index): Place, item: T) {
        self.length += 1;
        let (run, index) = match self.runs.last() {
            None => return self.runs.push(vec![item]),
            Some(last) if run == self.runs.len() => (run - 1, last.len()),
            Some(_) => (run, index),
        };
        if self.runs[run].len() < LONGEST_RUN {
            return self.runs[run].insert(index, item);
        }
        let mut later = self.runs[run].split_off(LONGEST_RUN / 2);
        match index.checked_sub(LONGEST_RUN / 2) {
            Some(index) => later.insert(index, item),
            None => self.runs[run].insert(index, item),
        }
        self.runs.insert(run + 1, later);
    }

    /// Removes the item at a place, if it is this one.
    pub(super) fn remove(&mut self, Place(run, index): Place, item: T) {
        if self.runs.get(run).is_some_and(|run| run[index] == item) {
            self.length -= 1;
            self.runs[run].remove(index);
            if self.runs[run].is_empty() {
                self.runs.remove(run);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use umpire_core::{Seed, Stream};

    use super::*;

    #[test]
    fn it_agrees_with_a_sorted_vector_as_runs_split_and_empty() {
        let mut stream = Stream::new(&Seed::from_number(1), "order");
        let (mut order, mut plain) = (Order::of_sorted(&[]), Vec::<u32>::new());
        for step in 0..60_000 {
            let item = stream.below(5_000);
            let place = order.find(|other| other < item);
            let index = plain.partition_point(|&other| other < item);
            assert_eq!((order.count_before(place), order.len()), (index, plain.len()));
            assert!(order.before(place).take(3).eq(plain[..index].iter().rev().take(3).copied()));
            assert!(order.from(place).take(3).eq(plain[index..].iter().take(3).copied()));
            if step >= 10_000 {
                order.remove(place, item);
                plain.retain(|&other| other != item);
            } else if plain.get(index) != Some(&item) {
                order.insert(place, item);
                plain.insert(index, item);
            }
        }
        assert!(order.runs.len() < 3);
    }
}
