//! The keys file, which all of a ledger's processes share, and its rotation.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use jsonwebtoken::DecodingKey;
use serde::{Deserialize, Serialize};
use umpire_core::{Code, Instant, LedgerId, Refusal, SealedTicket, Ticket, TicketKey, json};
use umpire_ledger::Folder;

use crate::{
    Error, Remembered,
    host::system::{lock, now, random},
};

/// The name of the keys file in a data folder.
pub const KEYS_FILE: &str = "keys.json";
const FORMAT: u64 = 1;
const NEW_FOR_MS: i64 = 7 * 86_400_000;

/// A ledger's id and secrets. Every generation is accepted, and the active one signs.
#[derive(Clone, Serialize, Deserialize)]
pub struct KeyFile {
    format: u64,
    ledger: LedgerId,
    active: u32,
    generations: Vec<Generation>,
    /// Whether the ledger has been created. An older file doesn't say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    in_use: Option<bool>,
    /// When a file that is not in use is taken to be so. A copy or a read-only mount never hears of its ledger's creation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    new_until: Option<Instant>,
    /// The secret of made-up names, which must outlast every rotation. Until a generation is removed, the first has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name_secret: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Generation {
    /// In a token's header, this is `kid`, as a string.
    pub(crate) id: u32,
    /// When it last stopped signing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replaced_at: Option<Instant>,
    ticket_secret: String,
    /// The bytes of this text are the HS256 key.
    pub(crate) token_secret: String,
}

impl Generation {
    fn new(id: u32) -> Self {
        Self {
            id,
            replaced_at: None,
            ticket_secret: hex::encode(random::<32>()),
            token_secret: hex::encode(random::<32>()),
        }
    }
}

fn unusable(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::Setup(format!("{}: {problem}", path.display()))
}

impl KeyFile {
    /// Reads a keys file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::parse(path, &fs::read(path).map_err(|error| unusable(path, error))?)
    }

    fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        // A parser's message may quote the text, which is secret, so only its position is passed on.
        let keys: Self = json::read(bytes).map_err(|error| {
            let place = error
                .detail
                .rsplit_once(" at line ")
                .map_or(String::new(), |(_, place)| format!(": see line {place}"));
            unusable(path, format!("this is not a keys file{place}"))
        })?;
        let short =
            |generation: &Generation| generation.ticket_secret.len().min(generation.token_secret.len()) < 32;
        if keys.format != FORMAT {
            Err(unusable(
                path,
                format!(
                    "it has format version {}, and this build of Umpire reads version {FORMAT}",
                    keys.format
                ),
            ))
        } else if keys.generations.iter().all(|generation| generation.id != keys.active) {
            Err(unusable(
                path,
                format!("the active generation, {}, is not among its generations", keys.active),
            ))
        } else if keys.generations.iter().any(short) {
            Err(unusable(path, "a secret has fewer than 32 characters"))
        } else if keys
            .generations
            .iter()
            .any(|generation| generation.ticket_secret == generation.token_secret)
        {
            Err(unusable(path, "a token secret is the same as its ticket secret"))
        } else {
            Ok(keys)
        }
    }

    /// Reads the keys at `path`. If there are none, it makes those of a new ledger, unless `folder` has held one.
    pub fn load_or_create(path: &Path, folder: Option<&Folder>) -> Result<Self, Error> {
        if !path.exists() {
            folder.map_or(Ok(()), |folder| Self::check_may_create(path, folder))?;
            umpire_ledger::create_once(path, &Self::fresh(LedgerId(random()), 1).to_bytes())?;
        }
        Self::load(path)
    }

    /// New keys would make clients give up every finished game that they have yet to send.
    pub(crate) fn check_may_create(path: &Path, folder: &Folder) -> Result<(), Error> {
        if folder.checked_identity()?.is_none() {
            return Ok(folder.check_is_new()?);
        }
        Err(Error::Setup(format!(
            "the ledger's keys file, {}, is missing: put it back, or give --keys FILE. If it is lost for good, \
             `umpire keys replace --data {}` makes new keys, and ends every token and open session",
            path.display(),
            folder.path().display()
        )))
    }

    /// Gives the ledger in `folder` new keys at `path`, in place of those that are lost.
    pub fn replace_lost(path: &Path, folder: &Folder) -> Result<Self, Error> {
        let identity =
            folder.checked_identity()?.ok_or_else(|| unusable(folder.path(), "there is no ledger here"))?;
        if path.exists() {
            return Err(unusable(path, "it is not lost. To change its keys, use `umpire keys rotate`"));
        }
        // The lost keys can't have had this id, so no open session is given another ticket and another hidden seed.
        let keys = Self { in_use: Some(true), ..Self::fresh(identity.ledger, (now() / 1_000) as u32) };
        umpire_ledger::create_once(path, &keys.to_bytes())?;
        Remembered::KeysPath.write_path(folder, path)?;
        Self::load(path)
    }

    pub(crate) fn fresh(ledger: LedgerId, id: u32) -> Self {
        Self {
            format: FORMAT,
            ledger,
            active: id,
            generations: vec![Generation::new(id)],
            in_use: Some(false),
            new_until: Some(now() + NEW_FOR_MS),
            name_secret: None,
        }
    }

    /// Throwaway keys for a command on a stopped folder. It needs none of the ledger's, but where it can read those at
    /// `path`, it shows the made-up names that players see.
    pub(crate) fn for_command(ledger: LedgerId, path: &Path) -> Self {
        let name_secret = Self::load(path).ok().map(|keys| keys.name_secret());
        Self { name_secret, ..Self::fresh(ledger, 1) }
    }

    /// Where a data folder's keys are: the file that it was last served with, or else its own.
    pub fn path_for(data: &Path) -> Result<PathBuf, Error> {
        Ok(Remembered::KeysPath.read_path(&Folder::new(data))?.unwrap_or_else(|| data.join(KEYS_FILE)))
    }

    /// Whether the ledger has been created, if the file says.
    pub(crate) fn is_in_use(&self) -> Option<bool> {
        self.in_use.map(|in_use| in_use || self.new_until < Some(now()))
    }

    /// Notes in the file at `path` that its ledger exists, so that no later start creates it again, empty.
    pub fn mark_in_use(path: &Path) -> Result<(), Error> {
        let keys = Self::load(path)?;
        // A file that is mounted or made read-only is not ours to change.
        let is_writable = || fs::File::options().write(true).open(path).is_ok();
        if keys.in_use != Some(true)
            && is_writable()
            && let Err(error) = (Self { in_use: Some(true), ..keys }).save(path)
        {
            tracing::warn!(%error, "the keys file can't be marked as in use");
        }
        Ok(())
    }

    fn to_bytes(&self) -> Vec<u8> {
        (serde_json::to_string_pretty(self).expect("keys are plain data") + "\n").into_bytes()
    }

    /// Replaces the file, whole and durably. It keeps its owner and its group, and nobody else can read it.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let replace = || {
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(&self.to_bytes())?;
            // Root may rotate the keys of a service that runs as someone else.
            #[cfg(unix)]
            if let Ok(old) = fs::metadata(path) {
                use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
                fchown(draft.as_file(), Some(old.uid()), Some(old.gid()))?;
                draft.as_file().set_permissions(fs::Permissions::from_mode(old.mode() & 0o770))?;
            }
            draft.as_file().sync_all()?;
            draft.persist(path)?;
            fs::File::open(folder)?.sync_all()
        };
        replace().map_err(|error: std::io::Error| unusable(path, error))
    }

    /// The ledger that these keys belong to.
    pub fn ledger(&self) -> LedgerId {
        self.ledger
    }

    /// The generation that signs.
    pub fn active(&self) -> u32 {
        self.active
    }

    /// Each generation's id, and when it stopped signing, if it has.
    pub fn generations(&self) -> Vec<(u32, Option<Instant>)> {
        self.generations.iter().map(|generation| (generation.id, generation.replaced_at)).collect()
    }

    pub(crate) fn signing(&self) -> &Generation {
        self.generations
            .iter()
            .find(|generation| generation.id == self.active)
            .expect("loading checks for the active one")
    }

    fn name_secret(&self) -> String {
        let first = self.generations[0].ticket_secret.as_bytes();
        self.name_secret
            .clone()
            .unwrap_or_else(|| hex::encode(blake3::derive_key("umpire 2 name secret", first)))
    }

    fn newest(&self) -> u32 {
        self.generations.iter().map(|generation| generation.id).max().unwrap_or(self.active)
    }

    /// Adds a generation that is accepted but doesn't sign yet, unless one is already waiting.
    pub fn stage(&mut self) {
        if self.newest() == self.active {
            self.generations.push(Generation::new(self.active + 1));
        }
    }

    /// Makes the staged generation, or else a new one, the one that signs.
    pub fn rotate(&mut self) {
        self.stage();
        let newest = self.newest();
        let old = std::mem::replace(&mut self.active, newest);
        self.generations
            .iter_mut()
            .filter(|generation| generation.id == old)
            .for_each(|old| old.replaced_at = Some(now()));
    }

    /// Ends every generation, staged ones too, and signs with a new one.
    pub fn replace_all(&mut self) {
        self.name_secret = Some(self.name_secret());
        self.active = self.newest() + 1;
        self.generations = vec![Generation::new(self.active)];
    }

    /// Removes the generations that stopped signing at or before `before`.
    pub fn retire(&mut self, before: Instant) {
        self.name_secret = Some(self.name_secret());
        let active = self.active;
        self.generations.retain(|kept| kept.id == active || kept.replaced_at.is_none_or(|at| at > before));
    }
}

/// A keys file, ready for use.
pub struct Keys {
    pub(crate) ledger: LedgerId,
    pub(crate) active: u32,
    pub(crate) for_names: [u8; 32],
    generations: Vec<(TicketKey, Arc<DecodingKey>)>,
}

impl From<&KeyFile> for Keys {
    fn from(file: &KeyFile) -> Self {
        let ready = |generation: &Generation| {
            let ticket_key = TicketKey::new(generation.id, generation.ticket_secret.as_bytes());
            let token_key = DecodingKey::from_secret(generation.token_secret.as_bytes());
            (ticket_key, Arc::new(token_key.expect("a keys file has no empty secret")))
        };
        Self {
            ledger: file.ledger,
            active: file.active,
            for_names: blake3::derive_key("umpire 2 made-up names", file.name_secret().as_bytes()),
            generations: file.generations.iter().map(ready).collect(),
        }
    }
}

impl Keys {
    fn generation(&self, id: u32) -> Option<&(TicketKey, Arc<DecodingKey>)> {
        self.generations.iter().find(|(key, _)| key.id() == id)
    }

    /// The key that signs tickets in a generation.
    pub fn ticket_key(&self, id: u32) -> Option<&TicketKey> {
        self.generation(id).map(|(key, _)| key)
    }

    pub(crate) fn token_key(&self, id: u32) -> Option<&Arc<DecodingKey>> {
        self.generation(id).map(|(_, key)| key)
    }

    /// Why a ticket of this generation can't be checked. A newer one than we have is our fault, and its client must
    /// keep the game and try again.
    pub(crate) fn lacks(&self, id: u32) -> Refusal {
        if self.generations.iter().all(|(key, _)| key.id() < id) {
            return Refusal::unavailable(format!(
                "the ticket was signed by key {id}, which this process doesn't have yet"
            ));
        }
        Refusal::new(
            Code::BadTicket,
            format!("the ticket was signed by key {id}, which this service no longer has"),
        )
    }

    /// Checks a ticket. Returns what it says, and the key that signed it.
    pub fn open(&self, sealed: &SealedTicket) -> Result<(Ticket, &TicketKey), Refusal> {
        let id = sealed.key_id()?;
        let key = self.ticket_key(id).ok_or_else(|| self.lacks(id))?;
        let ticket = key.open(sealed)?;
        if ticket.ledger == self.ledger {
            Ok((ticket, key))
        } else {
            Err(Refusal::new(Code::BadTicket, "the ticket is another ledger's"))
        }
    }
}

/// The keys in force, which follow their file.
pub(crate) struct Keyring {
    path: Option<PathBuf>,
    /// The file's bytes as last read, and the keys last read successfully.
    current: Mutex<(Vec<u8>, Arc<Keys>)>,
}

impl Keyring {
    pub(crate) fn new(file: &KeyFile, path: Option<PathBuf>) -> Self {
        Self { path, current: Mutex::new((file.to_bytes(), Arc::new(file.into()))) }
    }

    /// False for a command's own service, whose keys are only for that command.
    pub(crate) fn is_the_ledgers(&self) -> bool {
        self.path.is_some()
    }

    pub(crate) fn get(&self) -> Arc<Keys> {
        lock(&self.current).1.clone()
    }

    /// The keys, read again first if they lack a generation that a rotation may just have made.
    pub(crate) fn with_generation(&self, id: u32) -> Arc<Keys> {
        let keys = self.get();
        if keys.generation(id).is_some() || id < keys.active {
            return keys;
        }
        self.reload();
        self.get()
    }

    /// Takes up any change to the file. A file that is wrong or can't be read is reported once, and the old keys stay.
    pub(crate) fn reload(&self) {
        let Some(path) = &self.path else { return };
        let read = fs::read(path).map_err(|error| unusable(path, error));
        let bytes = read.as_ref().cloned().unwrap_or_default();
        let mut current = lock(&self.current);
        if current.0 == bytes {
            return;
        }
        match read.and_then(|bytes| KeyFile::parse(path, &bytes)) {
            Ok(file) if file.ledger == current.1.ledger => {
                tracing::info!(active = file.active, "read the keys file again");
                current.1 = Arc::new((&file).into());
            }
            Ok(_) => tracing::error!("the keys file is now another ledger's, so the old keys stay"),
            Err(error) => tracing::error!(%error, "the old keys stay"),
        }
        current.0 = bytes;
    }
}
