//! A whole ledger in one file: each shard's commits, as they are in its log. It holds no keys.

use std::io::{self, Read, Write};

use bincode::{Decode, Encode};
use umpire_core::{
    Instant,
    binary::{self, Format},
};
use umpire_economy::Event;

use crate::{
    Commit, Error, Folder, Head, Identity, Ledger, Record, Vouchers,
    commit::MAX_BYTES_WITH_STUBS,
    new_ledger::{BATCH_BYTES, fill_new_ledger},
};

const BACKUP: Format = Format { magic: *b"UMPB", version: 1, name: "backup" };

/// After the magic and the version, a backup is these, each behind its length in four bytes.
#[derive(Encode, Decode)]
enum Part {
    Ledger(Identity),
    Commit {
        shard: u16,
        bytes: Vec<u8>,
    },
    /// Each shard's head, which proves that no commit is missing from the end.
    End(Vec<Head>),
}

/// Every shard's chain, as far as it has been checked.
struct Chains {
    heads: Vec<Head>,
    vouchers: Vec<Vouchers>,
}

impl Chains {
    fn new(identity: &Identity) -> Self {
        let heads = (0..identity.shards).map(|shard| Head::genesis(identity, shard)).collect();
        Self { heads, vouchers: (0..identity.shards).map(|_| Vouchers::default()).collect() }
    }

    fn follow(&mut self, shard: u16, commit: &Commit) -> Result<Vec<Record>, Error> {
        let head = self.heads.get_mut(usize::from(shard));
        let head = head.ok_or_else(|| unreadable(format!("it has no shard {shard}")))?;
        let before = *head;
        let records = head.follow(commit).map_err(in_shard(shard))?;
        self.vouchers[usize::from(shard)].note(&before, commit, records.iter().map(|record| &record.event));
        Ok(records)
    }

    fn check_vouchers(&self) -> Result<(), Error> {
        (0..).zip(&self.vouchers).try_for_each(|(shard, vouchers)| vouchers.check().map_err(in_shard(shard)))
    }

    fn events(&self) -> u64 {
        self.heads.iter().map(|head| head.events).sum()
    }
}

fn in_shard(shard: u16) -> impl Fn(Error) -> Error {
    move |error| Error::Unusable(format!("shard {shard}: {error}"))
}

/// Writes a backup, and checks each commit on the way.
pub struct Writer<W> {
    out: W,
    chains: Chains,
}

impl<W: Write> Writer<W> {
    /// Starts a backup of this ledger.
    pub fn new(mut out: W, identity: &Identity) -> Result<Self, Error> {
        out.write_all(&BACKUP.encode(&())).map_err(unwritable)?;
        let mut writer = Self { out, chains: Chains::new(identity) };
        writer.part(&Part::Ledger(*identity))?;
        Ok(writer)
    }

    /// Adds a shard's next commit.
    pub fn add(&mut self, shard: u16, commit: &Commit) -> Result<(), Error> {
        self.chains.follow(shard, commit)?;
        self.part(&Part::Commit { shard, bytes: commit.bytes().to_vec() })
    }

    /// A shard that has stubs whose vouchers are yet to come, and the position of its next commit. A compaction beside
    /// the backup leaves that, and the backup must then go on past its intended end.
    pub fn lacks_vouchers(&self) -> Option<(u16, u64)> {
        let shard = self.chains.vouchers.iter().position(|vouchers| vouchers.check().is_err())?;
        Some((shard as u16, self.chains.heads[shard].end))
    }

    /// Ends the backup, and returns how many events it holds. Syncing is the caller's job.
    pub fn finish(mut self) -> Result<u64, Error> {
        self.chains.check_vouchers()?;
        self.part(&Part::End(self.chains.heads.clone()))?;
        self.out.flush().map_err(unwritable)?;
        Ok(self.chains.events())
    }

    fn part(&mut self, part: &Part) -> Result<(), Error> {
        let bytes = binary::encode(part);
        self.out
            .write_all(&(bytes.len() as u32).to_le_bytes())
            .and_then(|()| self.out.write_all(&bytes))
            .map_err(unwritable)
    }
}

/// Reads a backup, and checks each commit on the way.
pub struct Reader<R> {
    input: R,
    identity: Identity,
    chains: Chains,
}

impl<R: Read> Reader<R> {
    /// Reads a backup's start.
    pub fn new(mut input: R) -> Result<Self, Error> {
        let mut start = [0; 5];
        fill(&mut input, &mut start)?;
        BACKUP.body(&start).map_err(|refusal| Error::Unusable(refusal.detail))?;
        let Part::Ledger(identity) = read_part(&mut input)? else {
            return Err(unreadable("it doesn't name its ledger"));
        };
        Ok(Self { input, identity: identity.checked()?, chains: Chains::new(&identity) })
    }

    /// The ledger that was backed up.
    pub fn identity(&self) -> Identity {
        self.identity
    }

    /// The next commit, with its shard and records. `None` means that the backup was whole.
    pub fn next_commit(&mut self) -> Result<Option<(u16, Commit, Vec<Record>)>, Error> {
        match read_part(&mut self.input)? {
            Part::Commit { shard, bytes } => {
                let commit = Commit::parse(bytes)?;
                let records = self.chains.follow(shard, &commit)?;
                Ok(Some((shard, commit, records)))
            }
            Part::End(heads) if heads != self.chains.heads => Err(unreadable("commits are missing from it")),
            Part::End(_) if fill(&mut self.input, &mut [0]).is_ok() => {
                Err(unreadable("there is more after its end"))
            }
            Part::End(_) => self.chains.check_vouchers().and(Ok(None)),
            Part::Ledger(_) => Err(unreadable("it names its ledger twice")),
        }
    }

    /// Restores into a folder that holds no ledger, with `shards` shards or as many as before. Returns the new
    /// ledger and the events read. On any error, nothing is left in the folder.
    pub fn restore(
        mut self,
        folder: &Folder,
        shards: Option<u16>,
        now: Instant,
    ) -> Result<(Identity, u64), Error> {
        let identity =
            Identity { shards: shards.unwrap_or(self.identity.shards), ..self.identity }.checked()?;
        fill_new_ledger(folder, &identity, now, |ledgers| match identity.shards == self.identity.shards {
            true => self.copy(ledgers),
            false => self.redistribute(ledgers, &identity),
        })?;
        Ok((identity, self.chains.events()))
    }

    /// Keeps each chain as it is, so that the result still continues into its EVENTS stream.
    fn copy(&mut self, ledgers: &mut [Ledger]) -> Result<(), Error> {
        let (mut batch, mut bytes, mut batch_shard) = (Vec::new(), 0, 0);
        loop {
            let next = self.next_commit()?;
            if bytes > BATCH_BYTES || next.as_ref().is_none_or(|&(shard, ..)| shard != batch_shard) {
                let ledger = &mut ledgers[usize::from(batch_shard)];
                ledger.apply(&std::mem::take(&mut batch))?;
                ledger.keep_up()?;
                bytes = 0;
            }
            let Some((shard, commit, _)) = next else { return Ok(()) };
            (batch_shard, bytes) = (shard, bytes + commit.bytes().len());
            batch.push(commit);
        }
    }

    /// Gives each event to its player's new shard. Ids and tickets stay valid, and the chains are new.
    fn redistribute(&mut self, ledgers: &mut [Ledger], identity: &Identity) -> Result<(), Error> {
        let mut last_file = None;
        while let Some((old_shard, _, records)) = self.next_commit()? {
            for record in records {
                let home = record
                    .player
                    .as_ref()
                    .map_or(old_shard % identity.shards, |player| identity.shard_of(player.slot()));
                if old_shard == 0 && matches!(record.event, Event::Configured { .. }) {
                    last_file = Some(record.clone());
                }
                let everywhere = matches!(
                    record.event,
                    Event::Configured { .. }
                        | Event::Applied(_)
                        | Event::Revoked { .. }
                        | Event::Restored { .. }
                        | Event::AccessRecorded(_)
                );
                for (_, ledger) in (0..).zip(&mut *ledgers).filter(|&(shard, _)| everywhere || shard == home)
                {
                    ledger.record_again(record.clone())?;
                }
            }
        }
        // Shard 0's file stays the last, or serving with it again would look like a change, and undo what was applied.
        if let Some(ref record @ Record { event: Event::Configured { id, .. }, .. }) = last_file {
            let mut others =
                ledgers.iter_mut().filter(|ledger| ledger.views.configs.last_from_file() != Some(id));
            others.try_for_each(|ledger| ledger.record_again(record.clone()))?;
        }
        Ok(())
    }
}

fn read_part(input: &mut impl Read) -> Result<Part, Error> {
    let mut length = [0; 4];
    fill(input, &mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_BYTES_WITH_STUBS + 16 {
        return Err(unreadable("a part is longer than any commit"));
    }
    let mut bytes = vec![0; length];
    fill(input, &mut bytes)?;
    binary::decode(&bytes).map_err(unreadable)
}

fn fill(input: &mut impl Read, bytes: &mut [u8]) -> Result<(), Error> {
    input.read_exact(bytes).map_err(|cause| match cause.kind() {
        io::ErrorKind::UnexpectedEof => unreadable("it ends too soon: is it truncated?"),
        _ => Error::Storage { doing: "can't read the backup".to_owned(), cause },
    })
}

fn unreadable(problem: impl std::fmt::Display) -> Error {
    Error::Unusable(format!("the backup is damaged: {problem}"))
}

fn unwritable(cause: io::Error) -> Error {
    Error::Storage { doing: "can't write the backup".to_owned(), cause }
}
