//! The engine against a judge that shares none of its short cuts, and looks at every note every millisecond.

use proptest::{prelude::*, sample::select};
use umpire_core::{Input, Play, Seed, Stream};
use umpire_games::rhythm::{PRESS, Pet, RELEASE, Rhythm, RhythmEnd, RhythmSetup, Song, Tier, chart, quit};

use super::{lanes, press, release};

#[derive(Default)]
struct Slot {
    at: u32,
    lanes: Vec<u8>,
    beats: Vec<u32>,
    judged: bool,
    auto: bool,
    first_press: Option<(u8, usize)>,
    beat_points: u32,
    let_go_at: Option<u32>,
}

struct Judge {
    setup: RhythmSetup,
    slots: Vec<Slot>,
    end: Option<RhythmEnd>,
    score: u32,
    combo: u32,
    max_combo: u32,
    health: u32,
    /// Perfect, Good, OK, Miss and stray.
    counts: [u32; 5],
}

impl Judge {
    fn new(seed: &Seed, setup: RhythmSetup) -> Self {
        let slots = chart(seed, setup.song).into_iter().map(|note| Slot {
            at: note.at,
            lanes: lanes(note),
            beats: note.beat_times(setup.song).collect(),
            ..Slot::default()
        });
        let slots = slots.collect();
        Self { setup, slots, end: None, score: 0, combo: 0, max_combo: 0, health: 100, counts: [0; 5] }
    }

    fn by_pet(&self, pet: Pet, with: u32, without: u32) -> u32 {
        if self.setup.pet == pet { with } else { without }
    }

    fn tick(&mut self, now: u32) {
        let window = self.by_pet(Pet::Munchlet, 200, 150);
        for index in 0..self.slots.len() {
            let slot = &self.slots[index];
            if self.end.is_some() || slot.at > now {
                break;
            } else if !slot.judged && slot.auto && now == slot.at {
                self.hit(index, 0);
            } else if !slot.judged && now == slot.at + window + 1 {
                self.miss(index);
            } else if slot.beats.contains(&now) && slot.let_go_at.is_none_or(|at| now - at <= 100) {
                self.score += slot.beat_points;
            }
        }
        if now == self.setup.song.length_ms() {
            self.end.get_or_insert(RhythmEnd::Completed);
        }
    }

    fn miss(&mut self, index: usize) {
        self.slots[index].judged = true;
        self.counts[3] += 1;
        if self.counts[3] <= self.by_pet(Pet::Whisp, 3, 0) {
            return;
        }
        if self.counts[3] > self.by_pet(Pet::Chomper, 1, 0) {
            self.combo = 0;
        }
        self.health = self.health.saturating_sub(10);
        if self.setup.health_bar && self.health == 0 {
            self.end = Some(RhythmEnd::Failed);
        }
    }

    fn hit(&mut self, index: usize, rating: usize) {
        let steps = [(100, self.by_pet(Pet::Luxe, 300, 250)), (50, 200), (25, 150), (10, 125), (0, 100)];
        let combo = steps.into_iter().find(|&(from, _)| self.combo >= from).unwrap().1;
        let (fever, fizz) =
            if self.combo >= 50 { (150, self.by_pet(Pet::Fizz, 125, 100)) } else { (100, 100) };
        let plompo = if self.slots[index].beats.is_empty() { 1 } else { self.by_pet(Pet::Plompo, 2, 1) };
        let points = |base: u32| base * plompo * combo * fever * fizz / 1_000_000;
        let slot = &mut self.slots[index];
        self.score += points([[100, 50, 25], [150, 75, 37]][slot.lanes.len() - 1][rating]);
        (slot.judged, slot.beat_points) = (true, points(10));
        self.counts[rating] += 1;
        self.combo += [1, 1, 0][rating];
        self.max_combo = self.max_combo.max(self.combo);
        self.health = (self.health + [2, 1, 0][rating]).min(100);
    }

    fn let_go(&mut self, lane: u8, now: u32) {
        for slot in self.slots.iter_mut().filter(|slot| slot.judged && !slot.auto && slot.lanes == [lane]) {
            slot.let_go_at.get_or_insert(now);
        }
    }

    fn press(&mut self, lane: u8, now: u32) {
        self.let_go(lane, now);
        let window = self.by_pet(Pet::Munchlet, 200, 150);
        let under = |slot: &Slot| slot.lanes.contains(&lane) && slot.at.abs_diff(now) <= window;
        if self.slots.iter().any(|slot| under(slot) && slot.auto) {
            return;
        }
        let takes =
            |slot: &Slot| under(slot) && !slot.judged && slot.first_press.is_none_or(|first| first.0 != lane);
        let Some(index) = self.slots.iter().position(takes) else {
            self.counts[4] += 1;
            return;
        };
        let slot = &mut self.slots[index];
        let rating = [50, 100].into_iter().filter(|&edge| slot.at.abs_diff(now) > edge).count();
        let (first_lane, first_rating) = *slot.first_press.get_or_insert((lane, rating));
        if slot.lanes.len() == 2 && first_lane == lane {
            return;
        }
        let before = self.combo;
        self.hit(index, rating.max(first_rating));
        if self.setup.pet == Pet::Ember && (before, self.combo) == (14, 15) {
            for slot in self.slots.iter_mut().filter(|slot| !slot.judged) {
                slot.auto |= now < slot.at && slot.at <= now + 2_000;
            }
        }
    }

    fn apply(&mut self, Input { at, verb, values: [lane, ..] }: Input) {
        match verb {
            _ if self.end.is_some() => {}
            PRESS => self.press(lane as u8, at),
            RELEASE => self.let_go(lane as u8, at),
            _ => self.end = Some(RhythmEnd::Quit),
        }
    }

    fn tier(&self) -> Option<Tier> {
        let [perfect, good, _, miss, stray] = self.counts;
        let notes = self.slots.len() as u32;
        let counted = notes - miss.min(self.by_pet(Pet::Whisp, 3, 0));
        let reached = [60, 80, 95].into_iter().filter(|percent| 100 * (perfect + good) >= percent * counted);
        (self.end == Some(RhythmEnd::Completed))
            .then(|| Tier::ALL[if stray > notes { 0 } else { reached.count() }])
    }
}

/// A log that goes wrong `sloppiness` times in 100 in each way, and favours the edges of windows.
fn log(seed: &Seed, song: Song, sloppiness: u32) -> Vec<Input> {
    let mut stream = Stream::new(seed, "test/log");
    let mut inputs = Vec::new();
    for note in chart(seed, song) {
        for lane in note.lanes() {
            let sloppy = stream.chance(2 * sloppiness);
            let distances = if sloppy { [101, 150, 151, 200, 201] } else { [0, 20, 50, 51, 100] };
            let at = note.at.strict_add_signed(stream.pick(&distances) * stream.pick(&[-1, 1]));
            let ends: Vec<u32> = note.beat_times(song).chain([at + 160]).collect();
            let up_at = stream.pick(&ends) - stream.pick(&[0, 100, 101]);
            let maybe = [
                (100 - sloppiness, press(lane, at)),
                (90, release(lane, up_at)),
                (2 * sloppiness, press(lane, at + stream.below(300))),
                (2 * sloppiness, press(stream.below(4) as u8, at)),
                (sloppiness, release(stream.below(4) as u8, at)),
            ];
            inputs.extend(
                maybe.into_iter().filter(|&(percent, _)| stream.chance(percent)).map(|(_, input)| input),
            );
        }
    }
    inputs.extend(stream.chance(10).then(|| quit(stream.below(song.length_ms()))));
    inputs.sort_by_key(|input| input.at);
    inputs
}

prop_compose! {
    fn plays()(
        seed: [u8; 32],
        song in select(Song::ALL),
        // Ember has the most ways to go wrong.
        pet in prop_oneof![3 => select(Pet::ALL), 1 => Just(Pet::Ember)],
        health_bar: bool,
        sloppiness in select(&[0, 1, 4, 15, 40][..]),
    ) -> (Seed, RhythmSetup, Vec<Input>) {
        let setup = RhythmSetup::new(song, pet).with_health_bar(health_bar && song.is_hard());
        (Seed(seed), setup, log(&Seed(seed), song, sloppiness))
    }
}

proptest! {
    #![proptest_config(crate::seeded(250))]

    #[test]
    fn the_engine_agrees_with_the_naive_judge_at_every_input((seed, setup, inputs) in plays()) {
        let (mut game, mut judge) = (Rhythm::new(&seed, setup).unwrap(), Judge::new(&seed, setup));
        let mut inputs = inputs.into_iter().peekable();
        for now in 0..=setup.song.length_ms() {
            judge.tick(now);
            while let Some(input) = inputs.next_if(|input| input.at == now) {
                judge.apply(input);
                game.step(&input).unwrap();
                let tally = game.tally();
                prop_assert_eq!(
                    (tally.score, tally.combo, tally.health, game.end()),
                    (judge.score, judge.combo, judge.health, judge.end),
                    "after {:?}", input
                );
            }
        }
        let got = game.conclude();
        prop_assert_eq!([got.perfect, got.good, got.ok, got.miss, got.stray], judge.counts);
        prop_assert_eq!(
            (Some(got.end), got.score, got.max_combo, got.tier),
            (judge.end, judge.score, judge.max_combo, judge.tier())
        );
    }

    #[test]
    fn any_playback_rate_gives_the_same_state((seed, setup, inputs) in plays(), any_step in 2..5_000_usize) {
        let states = |step_ms| {
            let (mut game, mut now) = (Rhythm::new(&seed, setup).unwrap(), 0);
            let mut hashes = Vec::new();
            for &input in inputs.iter().chain(&[quit(61_000)]) {
                (now..input.at).step_by(step_ms).for_each(|to| game.advance(to));
                game.step(&input).unwrap();
                hashes.push(game.state_hash());
                now = input.at;
            }
            (hashes, game.conclude(), game.notes().to_vec(), game.played_ms())
        };
        let at_once = states(usize::MAX);
        for step_ms in [1, 16, any_step] {
            prop_assert_eq!(&states(step_ms), &at_once, "by {} ms", step_ms);
        }
    }
}
