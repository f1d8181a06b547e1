//! A real S3 server, SeaweedFS, with the bucket `umpire`.

use std::path::Path;

use super::{
    Client,
    cli::{Folder, UMPIRE},
    eventually,
    process::{Port, Process},
};

const CREDENTIALS: [(&str, &str); 2] =
    [("AWS_ACCESS_KEY_ID", "tests"), ("AWS_SECRET_ACCESS_KEY", "not-a-secret")];

pub(crate) struct S3 {
    process: Process,
    /// The first is S3's own.
    ports: Vec<Port>,
    _folder: Folder,
}

impl S3 {
    pub(crate) fn start() -> Self {
        // `cargo xtask test` installs it there, unless it is on PATH.
        let installed = Path::new(UMPIRE).with_file_name("../tools/conda/weed/bin/weed");
        let program = if installed.exists() { installed.to_str().unwrap() } else { "weed" };
        let folder = Folder::new();
        let mut command =
            folder.command(program, &["server", "-dir=.", "-ip=127.0.0.1", "-s3", "-s3.port.iceberg=0"]);
        command.args(["-master.peers=none", "-master.telemetry=false", "-master.volumeSizeLimitMB=64"]);
        command.args(["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]).envs(CREDENTIALS);
        let mut ports = Vec::new();
        for part in ["s3", "filer", "master", "volume"] {
            for flag in ["port", "port.grpc"] {
                let port = Port::claim();
                command.arg(format!("-{part}.{flag}={}", port.number));
                ports.push(port);
            }
        }
        let process = Process::spawn(&mut command, &folder.path("weed"));
        let [s3, filer] =
            [0, 2].map(|index| Client::new(&format!("http://127.0.0.1:{}", ports[index].number)));
        eventually(|| s3.once("GET", "/status", &[]));
        // Storing a file makes its bucket, and shows that the server can store.
        eventually(|| match filer.once("PUT", "/buckets/umpire/ready", &[1; 2_000])? {
            answer if answer.status == 201 => Ok(()),
            answer => Err(answer.text()),
        });
        Self { process, ports, _folder: folder }
    }

    /// An `env` command that points a process at this server, and at no other.
    pub(crate) fn environment(&self) -> Vec<String> {
        let endpoint = format!("http://127.0.0.1:{}", self.ports[0].number);
        let variables =
            CREDENTIALS.into_iter().chain([("AWS_ENDPOINT", &*endpoint), ("AWS_ALLOW_HTTP", "true")]);
        let settings = variables.map(|(name, value)| format!("{name}={value}"));
        ["env", "-i"].map(String::from).into_iter().chain(settings).collect()
    }

    /// Sends a signal, such as `STOP` or `CONT`.
    pub(crate) fn signal(&mut self, name: &str) {
        self.process.signal(name);
    }
}
