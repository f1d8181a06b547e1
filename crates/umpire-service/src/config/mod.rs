//! The config file: the economy's sections and the service's own, laid over the built-in defaults.

mod auth;
mod economy;
mod located;
pub(crate) mod options;
mod origin;
mod roles;

use std::{fs::File, io::Read, path::Path};

use umpire_core::names::same_name;

pub(crate) use auth::{Auth, Issuer};
pub(crate) use economy::{differences, read_config};
use located::Located;
pub(crate) use origin::OriginPattern;
pub use roles::Roles;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use umpire_core::text;
use umpire_economy::config::overlay::{merge, typed};
use umpire_games::economy::Fault;

use umpire_ledger::Folder;
use umpire_modules::Program;

use crate::{Error, Remembered};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// Umpire's config file. Every key is optional.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Config")]
pub struct Settings {
    #[serde(flatten)]
    pub economy: umpire_economy::Config,
    #[serde(default)]
    pub http: Http,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub storage: Storage,
    #[serde(default)]
    pub archive: Archive,
    #[serde(default)]
    pub retention: Retention,
    #[serde(default)]
    pub auth: Auth,
    #[serde(default)]
    pub roles: Roles,
    #[serde(default)]
    pub scan: Scan,
    #[serde(default)]
    pub rules: RulesEngine,
    /// The studio's own programs. Only this file can name one, and never a request.
    #[serde(default)]
    pub runners: Vec<Program>,
    /// Whether the file has any key of the economy. One that has none says nothing about it.
    #[serde(skip)]
    pub sets_economy: bool,
    /// Whether the file has the key `built_in`.
    #[serde(skip)]
    pub sets_built_in: bool,
    /// Whether the file has a section for roles.
    #[serde(skip)]
    pub sets_roles: bool,
}

/// What plays the studio's modules.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RulesEngine {
    /// By default `node` if that is on the PATH, and otherwise `embedded`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<umpire_modules::Engine>,
}

/// The scan for cheats that the service runs by itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scan {
    /// The time from the end of one scan to the next. 0 turns it off.
    pub every_seconds: u32,
    /// A player or a fingerprint that is not seen again is remembered for at least this long, and at most twice.
    pub remember_days: u32,
}

impl Default for Scan {
    fn default() -> Self {
        Self { every_seconds: 600, remember_days: 14 }
    }
}

/// Where old commits are kept.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Archive {
    /// `file:///path` or `s3://bucket/prefix`, which every ledger process must reach. With it a cluster trims its
    /// streams. By default each folder has an archive of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// How long data is kept.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// How long a replay's inputs and trail are kept after it arrives. By default, for good.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay_days: Option<u32>,
}

/// Who may connect, and for how long.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Http {
    /// The origins whose pages may call the service, such as `https://*.itch.zone`, or `["*"]` for any.
    pub cors_origins: Vec<String>,
    /// How long a connection may take over a request's head, its body or the reading of an answer.
    pub timeout_seconds: u32,
    /// How long a connection may wait between requests. Keep it above your load balancer's own idle timeout.
    /// Unless it is set, it is no less than `timeout_seconds`.
    pub idle_seconds: u32,
}

impl Default for Http {
    fn default() -> Self {
        Self { cors_origins: Vec::new(), timeout_seconds: 15, idle_seconds: 75 }
    }
}

/// What one gateway takes on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// For each player.
    pub requests_per_second: u32,
    /// For each player.
    pub burst: u32,
    pub connections: u32,
    /// The most that each shard's REPLAYS stream holds. It is set when the stream is created.
    pub queue_mib: u32,
    /// The same for its EVENTS stream, but only in a NATS account that requires a limit on every stream.
    pub events_mib: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { requests_per_second: 20, burst: 200, connections: 4_096, queue_mib: 256, events_mib: 1_024 }
    }
}

/// Memory and restart time, against writes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Storage {
    /// The most players that a process keeps in memory, over all its shards.
    pub cached_players: u32,
    /// A shard writes its projections about once in this many events. After a crash it folds up to twice as many.
    pub lag_events: u32,
    /// A shard seals its recent commits into the archive once they take this much of its log.
    pub seal_mib: u32,
    /// A shard reads and checks one part of its history, of up to 16 MiB, this often.
    pub check_seconds: u32,
}

impl Default for Storage {
    fn default() -> Self {
        let tuning = umpire_ledger::Tuning::default();
        Self {
            cached_players: tuning.cached_players as u32,
            lag_events: tuning.lag_events as u32,
            seal_mib: 64,
            check_seconds: 300,
        }
    }
}

impl Settings {
    /// Reads a config file. Also returns warnings, of what it allows and can hardly mean.
    /// An error or a warning names the file, the line, the key and the cause.
    pub fn load(path: &Path) -> Result<(Self, Vec<String>), Error> {
        let in_file = |problem: String| format!("{}: {problem}", path.display());
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        let parsed = match read {
            Err(error) => Err(error.to_string()),
            Ok(size) if size as u64 > MAX_FILE_BYTES => Err("a config file has at most 1 MiB".to_owned()),
            Ok(_) => {
                text::decode(&bytes).map_err(|refusal| refusal.detail).and_then(|text| Self::parse(&text))
            }
        };
        let (mut settings, warnings) = parsed.map_err(|problem| Error::Setup(in_file(problem)))?;
        let folder = path.parent().unwrap_or(path);
        settings.runners.iter_mut().for_each(|program| folder.clone_into(&mut program.folder));
        Ok((settings, warnings.into_iter().map(in_file).collect()))
    }

    /// The programs in the config that a data folder was last served with.
    pub fn runners_of(data: &Path) -> Result<Vec<Program>, Error> {
        let path = Remembered::ConfigPath.read_path(&Folder::new(data))?;
        path.map_or(Ok(Vec::new()), |path| Ok(Self::load(&path)?.0.runners))
    }

    pub(crate) fn parse(text: &str) -> Result<(Self, Vec<String>), String> {
        let file = Located::parse(text)?;
        let locate = |(key, problem): Fault| match file.line_of(&key) {
            Some(line) => format!("line {line}: {key}: {problem}"),
            None => format!("{key}: {problem}"),
        };
        let mut settings = Self::over_defaults(file.table.clone()).map_err(locate)?;
        if !file.sets("http.idle_seconds") {
            settings.http.idle_seconds = settings.http.idle_seconds.max(settings.http.timeout_seconds);
        }
        let warnings = settings.warnings().into_iter().map(locate).collect();
        Ok((settings, warnings))
    }

    fn warnings(&self) -> Vec<Fault> {
        let mut warnings = self.economy.warnings();
        warnings.extend(self.roles.warnings(&self.economy));
        for origin in &self.http.cors_origins {
            if origin != "*" && OriginPattern::parse(origin).is_none() {
                let problem = format!(
                    "{origin:?} matches no origin: a * may only stand for the subdomains or for the port, as in \
                     \"https://*.game.example:*\""
                );
                warnings.push(("http.cors_origins".to_owned(), problem));
            }
        }
        warnings
    }

    /// The whole config as TOML, with every key.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("the config is tables of plain values")
    }

    /// Only an economy's sections, without the defaults of the games that are off.
    pub fn economy_to_toml(economy: &umpire_economy::Config) -> String {
        toml::to_string(&economy.shown(true)).expect("the config is tables of plain values")
    }

    fn over_defaults(given: Map<String, Value>) -> Result<Self, Fault> {
        let Ok(Value::Object(mut all)) = serde_json::to_value(Self::default()) else {
            unreachable!("the config is a table")
        };
        if let Some(unknown) = given.keys().find(|key| !all.contains_key(*key)) {
            let sections: Vec<_> = all.keys().map(String::as_str).collect();
            return Err((
                unknown.clone(),
                format!("unknown section, expected one of {}", sections.join(", ")),
            ));
        }
        let economy_sections = json!(umpire_economy::Config::default());
        let has_keys = |section: &Value| section.as_object().is_none_or(|keys| !keys.is_empty());
        let sets_economy =
            given.iter().any(|(name, section)| economy_sections.get(name).is_some() && has_keys(section));
        let sets_built_in = given.keys().any(|key| same_name(key, "built_in"));
        let sets_roles = given.contains_key("roles");
        let (economy, others): (Map<_, _>, _) =
            given.into_iter().partition(|(name, _)| economy_sections.get(name).is_some());
        merge(&mut all, others);
        let http = typed("http.", all.remove("http").unwrap_or_default())?;
        let limits = typed("limits.", all.remove("limits").unwrap_or_default())?;
        let storage = typed("storage.", all.remove("storage").unwrap_or_default())?;
        let archive = typed("archive.", all.remove("archive").unwrap_or_default())?;
        let retention = typed("retention.", all.remove("retention").unwrap_or_default())?;
        let auth = typed::<Auth>("auth.", all.remove("auth").unwrap_or_default())?.checked()?;
        let roles = typed("roles.", all.remove("roles").unwrap_or_default())?;
        let scan = typed("scan.", all.remove("scan").unwrap_or_default())?;
        let rules = typed("rules.", all.remove("rules").unwrap_or_default())?;
        let runners = typed("runners", all.remove("runners").unwrap_or_default())?;
        let economy = umpire_economy::Config::from_file(economy)?;
        Self {
            economy,
            http,
            limits,
            storage,
            archive,
            retention,
            auth,
            roles,
            scan,
            rules,
            runners,
            sets_economy,
            sets_built_in,
            sets_roles,
        }
        .checked()
    }

    fn checked(self) -> Result<Self, Fault> {
        let positive = [
            ("http.timeout_seconds", self.http.timeout_seconds),
            ("http.idle_seconds", self.http.idle_seconds),
            ("limits.requests_per_second", self.limits.requests_per_second),
            ("limits.burst", self.limits.burst),
            ("limits.connections", self.limits.connections),
            ("limits.queue_mib", self.limits.queue_mib),
            ("limits.events_mib", self.limits.events_mib),
            ("storage.cached_players", self.storage.cached_players),
            ("storage.lag_events", self.storage.lag_events),
            ("storage.seal_mib", self.storage.seal_mib),
            ("storage.check_seconds", self.storage.check_seconds),
            ("scan.remember_days", self.scan.remember_days),
            ("retention.replay_days", self.retention.replay_days.unwrap_or(1)),
        ];
        if let Some(Err(problem)) = self.archive.url.as_deref().map(crate::host::archive::parse) {
            return Err(("archive.url".to_owned(), problem));
        }
        if let Some((key, value)) = positive.iter().find(|(_, value)| !(1..=1_000_000_000).contains(value)) {
            return Err(((*key).to_owned(), format!("{value} is not within 1 to 1000000000")));
        }
        let is_program = |word: &String| !word.is_empty() && (word.contains('/') || !word.contains(' '));
        if let Some(index) =
            self.runners.iter().position(|program| !program.command.first().is_some_and(is_program))
        {
            let problem = "expected a program and then each argument, as in [\"dotnet\", \"rules/Gems.dll\"]";
            return Err((format!("runners[{index}].command"), problem.to_owned()));
        }
        let is_origin = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, host)| !host.contains('/'))
                && origin.bytes().all(|byte| byte.is_ascii_graphic())
        };
        match self.http.cors_origins.iter().find(|origin| *origin != "*" && !is_origin(origin)) {
            Some(origin) => Err((
                "http.cors_origins".to_owned(),
                format!("{origin:?} is not an origin such as \"https://game.example\", with no path"),
            )),
            None => Ok(self),
        }
    }
}
