//! An archive on S3, or on a server that speaks its protocol. The usual `AWS_` variables say where, and as whom.

use std::{
    env,
    ops::Range,
    sync::{Arc, LazyLock, Mutex, OnceLock, mpsc},
    time::Duration,
};

use object_store::{
    ObjectStore, ObjectStoreExt, RetryConfig,
    aws::{AmazonS3, AmazonS3Builder},
    path::Path,
};
use reqwest::Url;
use tokio::runtime::{Builder, Runtime};
use umpire_ledger::{Archive, Error};

use crate::host::system::lock;

/// For a block, which a shard's writer may be waiting for.
const BRIEF: Duration = Duration::from_secs(3);
/// For a listing, which a shard waits for as it opens.
const MODERATE: Duration = Duration::from_secs(10);
/// For a whole object.
const LONG: Duration = Duration::from_secs(30);

/// An archive's callers are plain threads, and some outlive the service's own runtime.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("archive").enable_all().build();
    runtime.expect("the system has a thread to spare")
});

#[derive(Clone)]
pub(super) struct Bucket {
    store: AmazonS3,
    prefix: Path,
    /// Whether the objects are under the prefix as version 1.1 spelt it, once that is known.
    is_encoded_twice: Arc<OnceLock<bool>>,
    /// Why it is taken to be down. Until a probe finds it up, calls fail at once, so that nobody waits for it.
    outage: Arc<Mutex<Option<String>>>,
}

/// As [`AmazonS3Builder::from_env`], but an empty variable is an unset one.
fn from_environment() -> AmazonS3Builder {
    let variables =
        env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let given = variables.filter(|(name, value)| name.starts_with("AWS_") && !value.is_empty());
    let settings = given.filter_map(|(name, value)| Some((name.to_ascii_lowercase().parse().ok()?, value)));
    settings.fold(AmazonS3Builder::new(), |builder, (key, value)| builder.with_config(key, value))
}

impl Bucket {
    pub(super) fn at(url: &Url) -> Result<Self, String> {
        umpire_api::install_tls();
        let retry = RetryConfig { max_retries: 2, retry_timeout: LONG, ..RetryConfig::default() };
        // Not every server has bulk deletes, and objects are removed one at a time anyway.
        let builder = from_environment()
            .with_bucket_name(url.host_str().unwrap_or_default())
            .with_disable_bulk_delete(true);
        let store = builder.with_retry(retry).build().map_err(|error| error.to_string())?;
        let prefix = Path::from_url_path(url.path()).map_err(|error| error.to_string())?;
        Ok(Self { store, prefix, is_encoded_twice: Arc::default(), outage: Arc::default() })
    }

    pub(super) fn under(&self, prefix: &str) -> Self {
        let prefix = self.prefix.parts().chain(Path::from(prefix).parts()).collect();
        Self { prefix, is_encoded_twice: Arc::default(), ..self.clone() }
    }

    /// Where the shard's objects are. Version 1.1 percent-encoded a prefix such as `jeu-été` twice, and what it stored stays there.
    fn folder(&self) -> Result<Path, Error> {
        let encoded_twice = Path::from(Path::from(self.prefix.as_ref()).as_ref());
        if encoded_twice == self.prefix {
            return Ok(encoded_twice);
        }
        if self.is_encoded_twice.get().is_none() {
            let has_objects = !self.names_in(encoded_twice.clone())?.is_empty();
            self.is_encoded_twice.get_or_init(|| has_objects);
        }
        Ok(if self.is_encoded_twice.get() == Some(&true) { encoded_twice } else { self.prefix.clone() })
    }

    fn path(&self, name: &str) -> Result<Path, Error> {
        Ok(self.folder()?.join(name))
    }

    fn names_in(&self, folder: Path) -> Result<Vec<String>, Error> {
        let listing =
            self.call(folder, MODERATE, async |store, path| store.list_with_delimiter(Some(&path)).await)?;
        Ok(listing
            .objects
            .iter()
            .filter_map(|object| object.location.filename().map(str::to_owned))
            .collect())
    }

    fn call<T: Send + 'static, F: Future<Output = object_store::Result<T>> + Send + 'static>(
        &self,
        path: Path,
        limit: Duration,
        request: impl FnOnce(AmazonS3, Path) -> F,
    ) -> Result<T, Error> {
        if let Some(problem) = lock(&self.outage).clone() {
            return Err(Error::Archive(problem));
        }
        let request = request(self.store.clone(), path);
        let (sender, answer) = mpsc::channel();
        RUNTIME.spawn(async move { sender.send(tokio::time::timeout(limit, request).await).is_ok() });
        match answer.recv() {
            Ok(Ok(Ok(value))) => Ok(value),
            Ok(Ok(Err(object_store::Error::NotFound { path, .. }))) => {
                Err(Error::bad_object(&path, "missing"))
            }
            Ok(Ok(Err(error))) => Err(self.take_as_down(error.to_string())),
            Ok(Err(_)) | Err(_) => {
                Err(self.take_as_down(format!("it gave no answer in {} s", limit.as_secs())))
            }
        }
    }

    fn take_as_down(&self, problem: String) -> Error {
        if lock(&self.outage).replace(problem.clone()).is_none() {
            RUNTIME.spawn(self.clone().probe());
        }
        Error::Archive(problem)
    }

    async fn probe(self) {
        let list = || tokio::time::timeout(MODERATE, self.store.list_with_delimiter(Some(&self.prefix)));
        while !matches!(list().await, Ok(Ok(_))) {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        *lock(&self.outage) = None;
    }
}

impl Archive for Bucket {
    fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Vec<u8>, Error> {
        let bytes =
            match range {
                Some(range) => self
                    .call(self.path(name)?, BRIEF, async |store, path| store.get_range(&path, range).await),
                None => self
                    .call(self.path(name)?, LONG, async |store, path| store.get(&path).await?.bytes().await),
            };
        bytes.map(Vec::from)
    }

    fn write(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.call(self.path(name)?, LONG, async |store, path| store.put(&path, bytes.into()).await.map(drop))
    }

    fn remove(&self, name: &str) -> Result<(), Error> {
        self.call(self.path(name)?, MODERATE, async |store, path| store.delete(&path).await)
    }

    fn names(&self) -> Result<Vec<String>, Error> {
        self.names_in(self.folder()?)
    }

    fn keeps_versions(&self, name: &str) -> Result<bool, Error> {
        let object = self.call(self.path(name)?, MODERATE, async |store, path| store.head(&path).await)?;
        Ok(object.version.is_some_and(|version| !matches!(version.as_str(), "" | "null")))
    }

    fn is_shared(&self) -> bool {
        true
    }
}
