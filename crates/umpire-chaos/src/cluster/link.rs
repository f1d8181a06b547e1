//! A TCP relay on loopback that can be cut or slowed, as a network can.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, Shutdown, TcpListener, TcpStream},
    sync::{Arc, Mutex, Weak},
    thread,
    time::Duration,
};

/// 50 Mbit/s.
const SLOW_BYTE: Duration = Duration::from_nanos(160);
const SLOW_DELAY: Duration = Duration::from_millis(2);

/// How bytes fare in one direction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    Free,
    Slow,
    /// They are held, and arrive when the cut ends, as TCP's do.
    Cut,
}

/// Its threads end when it is dropped.
pub(crate) struct Link {
    pub(crate) port: u16,
    /// Towards the server, and back.
    flows: Arc<Mutex<[Flow; 2]>>,
}

impl Link {
    pub(crate) fn to(server_port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let link = Self { port: listener.local_addr()?.port(), flows: Arc::new(Mutex::new([Flow::Free; 2])) };
        let flows = Arc::downgrade(&link.flows);
        thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| flows.strong_count() > 0) {
                // If the server is down, the client sees its connection closed.
                let _ = join(client, server_port, &flows);
            }
        });
        Ok(link)
    }

    pub(crate) fn set(&self, to_server: Flow, from_server: Flow) {
        *self.flows.lock().expect("no holder panics") = [to_server, from_server];
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.flows = Arc::new(Mutex::new([Flow::Cut; 2]));
        // This wakes the listener, which then finds that the link is gone.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

fn join(client: TcpStream, server_port: u16, flows: &Weak<Mutex<[Flow; 2]>>) -> io::Result<()> {
    let server = TcpStream::connect((Ipv4Addr::LOCALHOST, server_port))?;
    for (direction, (from, to)) in [(&client, &server), (&server, &client)].into_iter().enumerate() {
        to.set_nodelay(true)?;
        let (from, to, flows) = (from.try_clone()?, to.try_clone()?, flows.clone());
        thread::spawn(move || {
            let _ = relay(&from, &to, || Some(flows.upgrade()?.lock().ok()?[direction]));
            to.shutdown(Shutdown::Both)
        });
    }
    Ok(())
}

fn relay(mut from: &TcpStream, mut to: &TcpStream, flow: impl Fn() -> Option<Flow>) -> io::Result<()> {
    let mut buffer = vec![0; 256 << 10];
    loop {
        let length = from.read(&mut buffer).unwrap_or(0);
        while flow() == Some(Flow::Cut) {
            thread::sleep(Duration::from_millis(20));
        }
        match flow().filter(|_| length > 0) {
            None => return Ok(()),
            Some(Flow::Slow) => thread::sleep(SLOW_DELAY + SLOW_BYTE * length as u32),
            Some(_) => {}
        }
        to.write_all(&buffer[..length])?;
    }
}
