//! One `umpire serve` process.

use std::{
    path::PathBuf,
    process::{Command, ExitStatus},
};

use super::{
    Client,
    cli::UMPIRE,
    process::{Port, Process},
};

pub(crate) struct Server {
    process: Option<Process>,
    port: Port,
    /// The address that it listens on. Tests reach it on loopback whatever this is.
    pub(crate) host: &'static str,
    folder: PathBuf,
    /// What follows `umpire serve`, apart from `--listen`.
    pub(crate) arguments: Vec<String>,
    /// A command to run it under, which must become the server rather than fork it.
    pub(crate) wrapper: Vec<String>,
}

impl Server {
    /// A server that will run in `folder`. It is not started.
    pub(crate) fn new(folder: PathBuf, arguments: &[&str]) -> Self {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        Self { process: None, port: Port::claim(), host: "127.0.0.1", folder, arguments, wrapper: Vec::new() }
    }

    pub(crate) fn with(mut self, arguments: &[&str]) -> Self {
        self.arguments.extend(arguments.iter().map(ToString::to_string));
        self
    }

    /// Takes a flag and its value out of its arguments.
    pub(crate) fn without(mut self, flag: &str) -> Self {
        let place = self.arguments.iter().position(|argument| argument == flag).unwrap();
        self.arguments.drain(place..place + 2);
        self
    }

    pub(crate) fn run_under(&mut self, wrapper: &[&str]) {
        self.wrapper = wrapper.iter().map(ToString::to_string).collect();
    }

    /// From its next start, its clock is this many seconds ahead.
    pub(crate) fn skew(&mut self, seconds: i64) {
        let variables =
            super::skew::variables(seconds).unwrap().map(|(name, value)| format!("{name}={value}"));
        self.wrapper = ["env".to_owned()].into_iter().chain(variables).collect();
    }

    /// From its next start, it reaches NATS at this URL.
    pub(crate) fn use_nats(&mut self, url: &str) {
        let place = self.arguments.iter().position(|argument| argument == "--nats").unwrap();
        self.arguments[place + 1] = url.to_owned();
    }

    /// `HOST:PORT`, which is the same after a restart.
    pub(crate) fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port.number)
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address())
    }

    /// A client with no token.
    pub(crate) fn client(&self) -> Client {
        Client::new(&self.url())
    }

    /// Starts it, killing it first if it runs, and doesn't wait.
    pub(crate) fn spawn(&mut self) {
        self.process = None;
        let address = format!("{}:{}", self.host, self.port.number);
        let mut words =
            self.wrapper.iter().map(String::as_str).chain([UMPIRE, "serve", "--listen", &address]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).args(&self.arguments).current_dir(&self.folder);
        self.process = Some(Process::spawn(&mut command, &self.folder.join(self.port.number.to_string())));
    }

    fn process(&mut self) -> &mut Process {
        self.process.as_mut().expect("the server was never started")
    }

    /// Waits until it prints its URL, or ends.
    pub(crate) fn ready(&mut self) -> Result<(), ExitStatus> {
        let url = format!("http://{}:{}", self.host, self.port.number);
        self.process().ready(|process| process.out().contains(&url))
    }

    #[track_caller]
    pub(crate) fn restart(&mut self) {
        self.spawn();
        self.ready().expect("the server ended before it was ready");
    }

    #[track_caller]
    pub(crate) fn start(mut self) -> Self {
        self.restart();
        self
    }

    /// Expects it to exit with a message that has `cause` in it.
    #[track_caller]
    pub(crate) fn refuses_to_start(&mut self, cause: &str) {
        self.spawn();
        let status = self.ready().expect_err("the server started");
        assert!(matches!(status.code(), Some(1 | 2)), "{status}");
        super::assert_has(&self.log(), cause);
    }

    pub(crate) fn id(&mut self) -> u32 {
        self.process().id()
    }

    /// The ids of its runners.
    pub(crate) fn runners(&mut self) -> Vec<u32> {
        super::children::children_of(self.id())
    }

    /// Sends a signal, such as `STOP` or `CONT`.
    pub(crate) fn signal(&mut self, name: &str) {
        self.process().signal(name);
    }

    /// `kill -9`.
    pub(crate) fn kill(&mut self) {
        self.process().kill();
    }

    /// Sends SIGTERM, and expects a clean exit.
    #[track_caller]
    pub(crate) fn stop(&mut self) {
        self.signal("TERM");
        assert_eq!(self.process().wait().code(), Some(0));
    }

    /// What its latest run has written on standard error.
    pub(crate) fn log(&self) -> String {
        self.process.as_ref().map(Process::err).unwrap_or_default()
    }

    #[track_caller]
    pub(crate) fn waits_to_log(&self, text: &str) {
        super::wait_until(&format!("{text:?} is not in the log"), || self.log().contains(text));
    }
}
