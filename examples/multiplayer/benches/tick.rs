//! Times the server's whole tick on one thread, with more and more real clients on loopback. See docs/benchmarks.md.

use std::net::UdpSocket;
use std::time::Instant;

use anyhow::{Result, ensure};
use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Edit, Terrain};
use multiplayer::{Client, Server};

const WARM_UP_TICKS: u32 = 300;
const TICKS: u32 = 600;
/// So many join in a tick.
const JOINING: usize = 4;

fn main() -> Result<()> {
    println!(
        "| Players | Mean tick | 99th percentile | Sent to each | Received from each | Close |\n|--:|--:|--:|--:|--:|--:|"
    );
    [8, 100, 200, 300, 400].into_iter().try_for_each(race)
}

fn race(count: usize) -> Result<()> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    socket2::SockRef::from(&socket).set_recv_buffer_size(8 << 20)?;
    let address = socket.local_addr()?;
    let terrain = Terrain::preset("mainland", 1)?;
    let mut server = Server::new(socket, terrain, DVec2::new(-20_519.0, 169_455.0), count)?;
    let (mut clients, mut times, mut sums) = (Vec::<Client>::new(), Vec::new(), [0.0; 3]);
    for tick in 0..WARM_UP_TICKS + TICKS {
        for id in (clients.len()..count).take(JOINING) {
            clients.push(Client::connect(UdpSocket::bind("127.0.0.1:0")?, address, id as u64)?);
        }
        // Ten craters a second, each beside a player.
        let digger = tick as usize / 3 % clients.len();
        if let Some(player) =
            server.players.get(&(digger as u64)).filter(|_| tick >= WARM_UP_TICKS && tick.is_multiple_of(3))
        {
            clients[digger].ask_for(&Edit::crater(player.buggy.position().xz() + 8.0, 4.0, 1.0));
        }
        for client in &mut clients {
            let weave = (f64::from(tick) / 25.0 + client.id as f64).sin();
            client.advance([(30 + client.id % 30) as i8, (20.0 * weave) as i8, 0, 0])?;
        }
        let start = Instant::now();
        server.advance()?;
        if tick >= WARM_UP_TICKS {
            times.push(start.elapsed().as_secs_f64() * 1e3);
            ensure!(server.players.len() == count, "only {} have joined", server.players.len());
            let places = Vec::from_iter(server.players.values().map(|player| player.buggy.position()));
            for (&id, place) in server.players.keys().zip(&places) {
                sums[0] += server.connections.bytes_sent_per_sec(id);
                sums[1] += server.connections.bytes_received_per_sec(id);
                sums[2] += f64::from(places.iter().filter(|other| other.distance(*place) < 3.6).count() > 1);
            }
        }
    }
    times.sort_by(f64::total_cmp);
    let (mean, rare) = (times.iter().sum::<f64>() / f64::from(TICKS), times[times.len() * 99 / 100]);
    let [sent, received, close] = sums.map(|sum| sum / f64::from(TICKS) / count as f64);
    println!(
        "| {count} | {mean:.2} ms | {rare:.2} ms | {:.1} kB/s | {:.1} kB/s | {:.0} % |",
        sent / 1e3,
        received / 1e3,
        close * 100.0
    );
    Ok(())
}
