//! A real S3 server, SeaweedFS, with the bucket `umpire`.

use std::path::Path;

use super::{
    Client,
    cli::{Folder, Run, UMPIRE},
    eventually,
    process::{Port, Process},
};

const CREDENTIALS: [(&str, &str); 2] =
    [("AWS_ACCESS_KEY_ID", "tests"), ("AWS_SECRET_ACCESS_KEY", "not-a-secret")];

pub(crate) struct S3 {
    process: Process,
    /// The first is S3's own.
    ports: Vec<Port>,
    folder: Folder,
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
        Self { process, ports, folder }
    }

    /// An `env` command that points a process at this server, and at no other.
    pub(crate) fn environment(&self) -> Vec<String> {
        Self::environment_for(self.port())
    }

    pub(crate) fn port(&self) -> u16 {
        self.ports[0].number
    }

    /// Sends a signed request about the bucket, and returns its answer.
    pub(crate) fn ask(&self, method: &str, query: &str, body: &str) -> String {
        let url = format!("http://127.0.0.1:{}/umpire?{query}", self.port());
        let user = format!("{}:{}", CREDENTIALS[0].1, CREDENTIALS[1].1);
        let signing = [
            "--aws-sigv4",
            "aws:amz:us-east-1:s3",
            "--user",
            &user,
            "-H",
            "x-amz-content-sha256: UNSIGNED-PAYLOAD",
        ];
        let request = [
            "--noproxy",
            "*",
            "--fail-with-body",
            "-sS",
            "-X",
            method,
            "-H",
            "content-type: text/xml",
            "-d",
            body,
            &url,
        ];
        Run::from(self.folder.command("curl", &[&signing[..], &request].concat()).output().unwrap())
            .exits(0)
            .out
    }

    /// The same command, for a relay to this server on another port.
    pub(crate) fn environment_for(port: u16) -> Vec<String> {
        let endpoint = format!("http://127.0.0.1:{port}");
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
