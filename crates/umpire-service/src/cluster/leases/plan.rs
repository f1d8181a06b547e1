//! Who should lead and follow each shard. Every process works this out for itself, from the same leases.

use std::cmp::Reverse;

use super::Lease;
use crate::shard::{Part, Standing};

/// Shares the shards evenly, and returns each one's member. Every member ranks the shards by a hash of its seat,
/// so few shards move when one comes or goes, and a member that restarts gets those that it had.
fn share_out<'a>(members: &[&'a Lease], shards: u16) -> Vec<Option<&'a Lease>> {
    let mut owners = vec![None; shards.into()];
    let Some(share) = owners.len().checked_div(members.len()) else { return owners };
    let mut left_over = owners.len() % members.len();
    let mut wishes: Vec<_> =
        (0..members.len()).flat_map(|member| (0..shards).map(move |shard| (member, shard))).collect();
    wishes.sort_by_cached_key(|&(member, shard)| {
        let Lease { seat, name, .. } = members[member];
        (Reverse(*blake3::hash(format!("{seat} {shard}").as_bytes()).as_bytes()), name)
    });
    let mut loads = vec![0; members.len()];
    for (member, shard) in wishes {
        let owner = &mut owners[usize::from(shard)];
        let is_extra = loads[member] == share;
        if owner.is_none() && (loads[member] < share || (is_extra && left_over > 0)) {
            *owner = Some(members[member]);
            loads[member] += 1;
            left_over -= usize::from(is_extra);
        }
    }
    owners
}

/// What `me` should do for each shard. `live` has every lease that has not lapsed, with its own.
pub(super) fn parts(me: &Lease, live: &[&Lease], shards: u16) -> Vec<Part> {
    let mut members: Vec<_> = live.iter().copied().filter(|lease| lease.takes_shards).collect();
    members.sort_by_key(|lease| &lease.name);
    let owners = share_out(&members, shards);
    let without = |gone: &Lease| {
        let others: Vec<_> = members.iter().copied().filter(|lease| lease.name != gone.name).collect();
        share_out(&others, shards)
    };
    let heirs: Vec<_> = members.iter().map(|member| without(member)).collect();
    let part = |shard: u16| {
        let owner = owners[usize::from(shard)];
        let place = members.iter().position(|member| owner.is_some_and(|owner| owner.name == member.name));
        let heir = place.and_then(|place| heirs[place][usize::from(shard)]);
        let mut line: Vec<&Lease> = Vec::new();
        for member in owner.into_iter().chain(heir).chain(members.iter().copied()) {
            if line.iter().all(|ahead| ahead.name != member.name) {
                line.push(member);
            }
        }
        part_in(shard, me, live, &line)
    };
    (0..shards).map(part).collect()
}

/// `line` has the members in the order of their claim to the shard.
fn part_in(shard: u16, me: &Lease, live: &[&Lease], line: &[&Lease]) -> Part {
    let standing = |lease: &Lease| lease.holding(shard).standing;
    let is_me = |lease: &&Lease| lease.name == me.name;
    let able: Vec<&Lease> =
        line.iter().copied().filter(|lease| standing(lease) != Standing::Failed).take(2).collect();
    // An idle owner may not know yet that it is deposed, but its successor has more commits.
    let leaders = live.iter().copied().filter(|lease| standing(lease) == Standing::Leading);
    let leader = leaders.max_by_key(|lease| lease.holding(shard).commits);
    // One that only thinks that it leads has yet to catch up, and its players would wait for that.
    let is_ready = |lease: &&Lease| {
        standing(lease) == Standing::Ready || leader.is_some_and(|leader| leader.name == lease.name)
    };
    let first_ready = able.iter().copied().find(is_ready);
    let is_named = live.iter().any(|lease| {
        lease.owns_by_name
            && !matches!(standing(lease), Standing::Failed)
            && lease.holdings.contains_key(&shard)
    });

    let next = match leader {
        Some(leader) if leader.name == me.name => first_ready.or(Some(me)),
        None if !is_named => first_ready.or(able.first().copied()),
        _ => None,
    };
    if next.as_ref().is_some_and(is_me) {
        return Part::Lead;
    }
    // One that has failed follows on, to find out when it is mended.
    let is_needed = able.iter().any(is_me) || matches!(standing(me), Standing::Failed | Standing::Leading);
    let has_two_copies = leader.is_some() && able.iter().any(|lease| standing(lease) == Standing::Ready);
    // One that is leaving keeps its copy for its next start.
    let may_release = standing(me) == Standing::Released || (has_two_copies && me.takes_shards);
    if !is_needed && may_release { Part::Release } else { Part::Follow }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shard::Holding;

    const SHARDS: u16 = 16;

    fn member(number: usize) -> Lease {
        Lease {
            name: format!("process {number}"),
            seat: format!("seat {number}"),
            takes_shards: true,
            ..Lease::default()
        }
    }

    /// Lets the members carry out their parts until nothing changes. Returns how many times a shard got a new leader.
    fn settle(members: &mut [Lease]) -> usize {
        let mut takeovers = 0;
        for _ in 0..10 {
            let before = members.to_vec();
            let live: Vec<_> = before.iter().collect();
            for (me, lease) in before.iter().zip(&mut *members) {
                for (shard, part) in (0..).zip(parts(me, &live, SHARDS)) {
                    let standing = match (part, me.holding(shard).standing) {
                        (_, Standing::Failed) => Standing::Failed,
                        (Part::Lead, _) => Standing::Leading,
                        (Part::Follow, Standing::Released | Standing::Leading) => Standing::Behind,
                        (Part::Follow, _) => Standing::Ready,
                        (Part::Release, _) => Standing::Released,
                    };
                    takeovers +=
                        usize::from(standing == Standing::Leading && me.holding(shard).standing != standing);
                    lease.holdings.insert(shard, Holding { standing, commits: 0, erasures: None });
                }
            }
            assert!((0..SHARDS).all(|shard| having(members, shard, Standing::Leading) <= 1));
            if before == members {
                return takeovers;
            }
        }
        panic!("the members never settled");
    }

    fn having(members: &[Lease], shard: u16, standing: Standing) -> usize {
        members.iter().filter(|lease| lease.holding(shard).standing == standing).count()
    }

    fn led_by(lease: &Lease) -> Vec<u16> {
        (0..SHARDS).filter(|&shard| lease.holding(shard).standing == Standing::Leading).collect()
    }

    #[test]
    fn as_members_join_each_gets_an_even_share_and_every_shard_keeps_one_follower() {
        let mut members = Vec::new();
        for count in 1..=7 {
            members.push(member(count));
            settle(&mut members);
            let share = usize::from(SHARDS) / count;
            assert!(members.iter().all(|lease| (share..=share + 1).contains(&led_by(lease).len())));
            for shard in 0..SHARDS {
                assert_eq!(having(&members, shard, Standing::Leading), 1);
                assert_eq!(having(&members, shard, Standing::Ready), usize::from(count > 1));
            }
        }
    }

    #[test]
    fn a_dead_members_shards_go_straight_to_those_who_followed_them() {
        let mut members: Vec<_> = (0..4).map(member).collect();
        settle(&mut members);
        let dead = members.remove(1);
        let live: Vec<_> = members.iter().collect();
        for shard in led_by(&dead) {
            let takers: Vec<_> = members
                .iter()
                .filter(|me| parts(me, &live, SHARDS)[usize::from(shard)] == Part::Lead)
                .collect();
            assert_eq!(
                takers.iter().map(|taker| taker.holding(shard).standing).collect::<Vec<_>>(),
                [Standing::Ready]
            );
        }
    }

    #[test]
    fn a_shard_is_not_handed_back_to_an_owner_that_does_not_know_that_it_was_deposed() {
        let mut members: Vec<_> = (0..2).map(member).collect();
        settle(&mut members);
        let shard = led_by(&members[0])[0];
        members[1]
            .holdings
            .insert(shard, Holding { standing: Standing::Leading, commits: 1, erasures: None });
        let live: Vec<_> = members.iter().collect();
        let part = |me| parts(me, &live, SHARDS)[usize::from(shard)];
        assert_eq!([part(&members[0]), part(&members[1])], [Part::Follow, Part::Lead]);
    }

    #[test]
    fn a_member_that_is_leaving_hands_everything_over_unless_it_is_the_last() {
        let mut members: Vec<_> = (0..2).map(member).collect();
        settle(&mut members);
        members[0].takes_shards = false;
        assert_eq!(settle(&mut members), 8);
        members[1].takes_shards = false;
        assert_eq!(settle(&mut members), 0);
        assert_eq!(led_by(&members[1]).len(), 16);
    }

    #[test]
    fn a_shard_passes_down_the_line_past_members_that_have_failed_and_stays_with_an_owner_by_name() {
        let mut members: Vec<_> = (0..4).map(member).collect();
        let holding = |standing| Holding { standing, commits: 0, erasures: None };
        for lease in &mut members[..2] {
            lease.holdings.insert(0, holding(Standing::Failed));
        }
        members[3] = Lease {
            owns_by_name: true,
            holdings: [(1, holding(Standing::Behind))].into(),
            ..Lease::default()
        };
        let live: Vec<_> = members.iter().collect();
        let leads = |shard: usize| {
            members[..3].iter().map(|me| parts(me, &live, SHARDS)[shard] == Part::Lead).collect::<Vec<_>>()
        };
        assert_eq!(leads(0), [false, false, true]);
        assert_eq!(leads(1), [false; 3]);
    }
}
