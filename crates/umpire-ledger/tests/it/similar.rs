//! Finding the ids that are like a mistyped one.

use proptest::prelude::*;
use umpire_core::{LedgerId, PlayerId};
use umpire_economy::{Event, events::Note};
use umpire_ledger::{Folder, Identity, Ledger, Tuning};

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Unwritten ids are each compared in turn, so they show what the search of the store may not skip.
    #[test]
    fn the_search_of_the_store_skips_no_near_miss(
        ids in prop::collection::vec("[abAé_]{1,6}", 100),
        typed in prop::collection::vec("[abAé_]{1,6}", 30),
    ) {
        let scratch = tempfile::tempdir().unwrap();
        let (folder, identity) = (Folder::new(scratch.path()), Identity { ledger: LedgerId([1; 8]), shards: 1, sandbox: false });
        folder.adopt(&identity, &[0]).unwrap();
        let shard = folder.lock_shard(0).unwrap();
        let mut ledger = Ledger::open(shard.open().unwrap(), &identity, 0, Tuning::default()).unwrap();
        for id in ids {
            let note = Note::new("a", "b");
            ledger.record(0, Some(id.parse().unwrap()), Event::Noted { note }).unwrap();
        }
        ledger.commit().unwrap();
        let search = |ledger: &Ledger| -> Vec<_> {
            let find = |id: &String| ledger.player_ids().similar_to(&id.parse::<PlayerId>().unwrap()).unwrap();
            typed.iter().map(find).collect()
        };
        let by_comparing_all = search(&ledger);
        prop_assert!(by_comparing_all.iter().any(|found| !found.is_empty()));
        ledger.checkpoint().unwrap();
        prop_assert_eq!(search(&ledger), by_comparing_all);
    }
}
