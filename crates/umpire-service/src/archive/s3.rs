//! An archive on S3, or on a server that speaks its protocol. The usual `AWS_` variables say where, and as whom.

use std::{
    ops::Range,
    sync::{Arc, LazyLock, Mutex, mpsc},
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

use crate::system::lock;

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
    /// Why it is taken to be down. Until a probe finds it up, calls fail at once, so that nobody waits for it.
    outage: Arc<Mutex<Option<String>>>,
}

impl Bucket {
    pub(super) fn at(url: &Url) -> Result<Self, String> {
        crate::install_tls();
        let retry = RetryConfig { max_retries: 2, retry_timeout: LONG, ..RetryConfig::default() };
        let builder = AmazonS3Builder::from_env().with_bucket_name(url.host_str().unwrap_or_default());
        let store = builder.with_retry(retry).build().map_err(|error| error.to_string())?;
        let prefix = Path::from_url_path(url.path()).map_err(|error| error.to_string())?;
        Ok(Self { store, prefix, outage: Arc::default() })
    }

    pub(super) fn under(&self, prefix: &str) -> Self {
        Self { prefix: Path::from(format!("{}/{prefix}", self.prefix)), ..self.clone() }
    }

    fn call<T: Send + 'static, F: Future<Output = object_store::Result<T>> + Send + 'static>(
        &self,
        name: &str,
        limit: Duration,
        request: impl FnOnce(AmazonS3, Path) -> F,
    ) -> Result<T, Error> {
        if let Some(problem) = lock(&self.outage).clone() {
            return Err(Error::Archive(problem));
        }
        let request = request(self.store.clone(), Path::from(format!("{}/{name}", self.prefix)));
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
        let bytes = match range {
            Some(range) => self.call(name, BRIEF, async |store, path| store.get_range(&path, range).await),
            None => self.call(name, LONG, async |store, path| store.get(&path).await?.bytes().await),
        };
        bytes.map(Vec::from)
    }

    fn write(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.call(name, LONG, async |store, path| store.put(&path, bytes.into()).await.map(drop))
    }

    fn remove(&self, name: &str) -> Result<(), Error> {
        self.call(name, MODERATE, async |store, path| store.delete(&path).await)
    }

    fn names(&self) -> Result<Vec<String>, Error> {
        let listing =
            self.call("", MODERATE, async |store, path| store.list_with_delimiter(Some(&path)).await)?;
        Ok(listing
            .objects
            .iter()
            .filter_map(|object| object.location.filename().map(str::to_owned))
            .collect())
    }

    fn is_shared(&self) -> bool {
        true
    }
}
