//! `server [ADDRESS:PORT]` listens there, or else on loopback.

use std::net::UdpSocket;
use std::time::Instant;

use anyhow::{Context, Result};
use everground::Terrain;
use everground::glam::DVec2;
use multiplayer::{LOOPBACK, Server, TICK};

/// A village by a bridge.
const START: DVec2 = DVec2::new(-20_519.0, 169_455.0);

fn main() -> Result<()> {
    let address = std::env::args().nth(1).unwrap_or(LOOPBACK.into());
    let socket = UdpSocket::bind(&address).with_context(|| format!("cannot listen on {address}"))?;
    println!("Listening on {}", socket.local_addr()?);
    let mut server = Server::new(socket, Terrain::preset("mainland", 1)?, START, 64)?;
    let (mut due, mut count) = (Instant::now(), 0);
    loop {
        server.advance()?;
        if std::mem::replace(&mut count, server.players.len()) != count {
            println!("Players: {count}");
        }
        due += TICK;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}
