//! The baseline for boards: a sorted set in Redis, with nothing written to disk.

use std::{
    io::{BufRead, BufReader, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, ensure};

use crate::{
    load::{self, Pace},
    process::Running,
};

const MEMBERS_IN_COMMAND: usize = 1_000;

pub(crate) struct Redis {
    _server: Running,
    address: SocketAddr,
}

impl Redis {
    pub(crate) fn with_members(
        program: &Path,
        members: impl Iterator<Item = (String, usize)>,
    ) -> anyhow::Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let mut command = Command::new(program);
        command
            .args(["--bind", "127.0.0.1", "--port", &address.port().to_string(), "--save", ""])
            .stdout(Stdio::null());
        let server = Running(command.spawn().context("can't run redis-server")?);
        let connect =
            |_| TcpStream::connect(address).inspect_err(|_| thread::sleep(Duration::from_millis(50))).ok();
        let mut line = BufReader::new((0..200).find_map(connect).context("Redis didn't start")?);
        let members = Vec::from_iter(members.map(|(name, score)| format!(" {score} {name}")));
        for some in members.chunks(MEMBERS_IN_COMMAND) {
            line.get_mut().write_all(format!("ZADD board{}\r\n", some.concat()).as_bytes())?;
            let mut reply = String::new();
            line.read_line(&mut reply)?;
            ensure!(reply.trim() == format!(":{}", some.len()), "Redis answered {reply}");
        }
        Ok(Self { _server: server, address })
    }

    /// Times a member's rank and then the ten around it. `expected` gives each query's member, and its rank from 0.
    pub(crate) fn ranks_per_second(
        &self,
        count: usize,
        connections: usize,
        expected: impl Fn(usize) -> (String, usize),
    ) -> anyhow::Result<f64> {
        let run = load::run(self.address, count, connections, Pace::Flat, async |line, index| {
            let (member, rank) = expected(index);
            let reply = line.exchange_lines(format!("ZREVRANK board {member}\r\n").as_bytes(), |_| 1).await?;
            ensure!(reply.trim_ascii() == format!(":{rank}").as_bytes(), "Redis gave {member} another rank");
            let range = format!("ZREVRANGE board {} {} WITHSCORES\r\n", rank.saturating_sub(5), rank + 5);
            // The first line counts the items, each of which takes two more.
            let lines = |first: &str| 1 + 2 * first[1..].trim().parse::<usize>().unwrap_or(0);
            line.exchange_lines(range.as_bytes(), lines).await
        })?;
        Ok(count as f64 / run.seconds)
    }
}
