//! A server and headless clients on real sockets, with a relay between them that delays, loses and mangles packets.
//!
//! All take turns on one thread, a tick at a time, so no result depends on the clock.

use std::collections::{BTreeMap, VecDeque};
use std::net::{SocketAddr, UdpSocket};

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::{Area, Edit, Surface, Terrain};
use fastrand::Rng;
use multiplayer::{Client, FLEETING, Levers, ORDERED, Player, Server};

/// 100 ms each way.
const DELAY_TICKS: u32 = 3;
const LOSS: f64 = 0.05;
const BRAKED: Levers = [0, 0, 100, 0];

/// An edit that the world comes with.
fn landmark() -> Edit {
    Edit::raise(Area::disc(DVec2::ZERO, 50.0), 30.0)
}

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

/// A client, and the relay that it takes for the server.
struct Link {
    client: Client,
    address: SocketAddr,
    relay: UdpSocket,
    /// When each packet arrives, and where.
    on_the_way: VecDeque<(u32, SocketAddr, Vec<u8>)>,
}

struct Network {
    server: Server,
    address: SocketAddr,
    links: Vec<Link>,
    random: Rng,
    /// The share of packets that have a mangled copy sent before them.
    mangling: f64,
    /// The server's players as each tick began.
    history: BTreeMap<u32, BTreeMap<u64, Player>>,
}

impl Network {
    fn new(clients: usize, mangling: f64) -> Self {
        let socket = socket();
        let address = socket.local_addr().unwrap();
        let terrain = Terrain::preset("mainland", 1).unwrap();
        let terrain = terrain.edited(&landmark()).unwrap();
        let server = Server::new(socket, terrain, DVec2::new(-20_519.0, 169_455.0), 16).unwrap();
        let mut network =
            Self { server, address, links: Vec::new(), random: Rng::with_seed(1), mangling, history: BTreeMap::new() };
        (0..clients).for_each(|_| network.join());
        network.run(90, |_, _| BRAKED);
        assert_eq!(network.server.players.len(), clients);
        network
    }

    fn join(&mut self) {
        let (own, relay) = (socket(), socket());
        let address = own.local_addr().unwrap();
        let client = Client::connect(own, relay.local_addr().unwrap(), self.links.len() as u64).unwrap();
        self.links.push(Link { client, address, relay, on_the_way: VecDeque::new() });
    }

    fn run(&mut self, ticks: u32, mut drive: impl FnMut(&mut Client, u32) -> Levers) {
        for _ in 0..ticks {
            let now = self.server.tick;
            for link in &mut self.links {
                let levers = drive(&mut link.client, now);
                link.client.advance(levers).unwrap();
            }
            self.relay();
            self.server.advance().unwrap();
            self.history.insert(self.server.tick, self.server.players.clone());
            self.relay();
        }
    }

    fn relay(&mut self) {
        let (now, random, mut buffer) = (self.server.tick, &mut self.random, [0; 2048]);
        for Link { address, relay, on_the_way, .. } in &mut self.links {
            while let Ok((length, from)) = relay.recv_from(&mut buffer) {
                let (to, packet) = (if from == *address { self.address } else { *address }, &buffer[..length]);
                if random.f64() < self.mangling {
                    let mut mangled = packet[..if random.bool() { length } else { random.usize(1..=length) }].to_vec();
                    let index = if random.bool() { 0 } else { random.usize(..mangled.len()) };
                    mangled[index] ^= random.u8(1..);
                    on_the_way.push_back((now + DELAY_TICKS, to, mangled));
                }
                if random.f64() >= LOSS {
                    on_the_way.push_back((now + DELAY_TICKS, to, packet.to_vec()));
                }
            }
            while let Some((_, to, packet)) = on_the_way.pop_front_if(|(due, ..)| *due <= now) {
                relay.send_to(&packet, to).unwrap();
            }
        }
    }

    /// All brake. What each client then predicts for all must be what the server comes to, bit for bit.
    fn assert_agreement(&mut self) {
        self.run(120, |_, _| BRAKED);
        let predictions = Vec::from_iter(self.links.iter().map(|link| link.client.predicted()));
        let now = self.server.tick;
        self.run(30, |_, _| BRAKED);
        for (link, predicted) in self.links.iter().zip(predictions) {
            assert_eq!(link.client.terrain.as_ref().unwrap().revision(), self.server.terrain.revision());
            let tick = predicted[&link.client.id].tick;
            assert!(tick > now, "a client runs ahead");
            assert!(predicted == self.history[&tick], "client {} has other poses", link.client.id);
        }
    }
}

/// The first stands, so that the rest, which go for it and dig as they go, hit it and each other.
fn brawl(client: &mut Client, tick: u32) -> Levers {
    let predicted = if tick.is_multiple_of(10) { client.predicted() } else { client.confirmed.clone() };
    let Some((own, first)) = predicted.get(&client.id).zip(predicted.get(&0)).filter(|_| client.id > 0) else {
        return BRAKED;
    };
    let place = own.buggy.position().xz();
    if tick % 40 == client.id as u32 {
        client.ask_for(&Edit::crater(place + 4.0, 3.0, 0.4).with_material(Surface::Dirt));
    }
    let aside = (own.buggy.rotation().inverse() * (first.buggy.position() - own.buggy.position())).x;
    [if own.buggy.velocity().length() < 9.0 { 70 } else { 0 }, (aside * 50.0).clamp(-100.0, 100.0) as i8, 0, 0]
}

#[test]
fn eight_clients_and_a_late_one_end_with_the_servers_ground_and_poses() {
    let mut network = Network::new(8, 0.1);
    network.server.most_edits = 40;
    let start = network.server.players[&0].buggy.position();
    network.run(450, brawl);
    network.join();
    network.run(150, brawl);
    network.assert_agreement();
    assert_eq!(network.server.players.len(), 9);
    let edits = network.server.terrain.edits();
    assert!((21..=41).contains(&edits.len()) && edits[0] == landmark(), "of about 100 edits, some are forgotten");
    assert!(network.server.players[&0].buggy.position().distance(start) > 0.5, "the one that stood has been hit");
}

#[test]
fn a_client_alone_predicts_its_own_drive_to_the_bit() {
    let (mut network, mut predictions) = (Network::new(1, 0.0), Vec::new());
    network.run(300, |client, tick| {
        predictions.push(client.predicted()[&0]);
        [60, (tick % 50) as i8 - 25, 0, 0]
    });
    network.run(30, |_, _| BRAKED);
    assert!(predictions.iter().all(|predicted| *predicted == network.history[&predicted.tick][&0]));
    assert!(network.server.players[&0].buggy.distance() > 30.0);
}

#[test]
fn edits_over_a_limit_are_refused_with_the_cause() {
    let mut network = Network::new(1, 0.0);
    let place = network.server.players[&0].buggy.position().xz();
    let fair = Edit::crater(place + 20.0, 4.0, 1.0);
    let cases = [
        (vec![Edit::crater(place, 5000.0, 1.0)], "too large"),
        (vec![Edit::crater(place, 1e9, 1.0)], "radius"),
        (vec![Edit::crater(place + 500.0, 4.0, 1.0)], "too far"),
        (vec![Edit::crater(place, 4.0, 900.0)], "too deep"),
        (vec![Edit::hole(Area::disc(place, 3.0))], "too deep"),
        (vec![Edit::raise(Area::path(&[place, place + DVec2::X * 20.0, place + 20.0], 2.0), 5000.0)], "too high"),
        (vec![Edit::block(place.extend(0.0).xzy(), DVec3::new(9.0, 900.0, 9.0))], "too high"),
        (vec![Edit::trench(&[place, place + 0.1].repeat(40), 1.0, 1.0)], "too long"),
        (vec![fair.clone(), fair.clone()], "too soon"),
    ];
    for (edits, cause) in cases {
        edits.iter().for_each(|edit| network.links[0].client.ask_for(edit));
        network.run(45, |_, _| BRAKED);
        let refusals = std::mem::take(&mut network.links[0].client.refusals);
        assert!(refusals.len() == 1 && refusals[0].contains(cause), "{cause}: {refusals:?}");
    }
    assert_eq!(network.server.terrain.edits(), [landmark(), fair]);
}

#[test]
fn nonsense_from_one_client_stops_nothing_and_too_much_ends_only_its_own_game() {
    let (mut network, mut random) = (Network::new(3, 0.5), Rng::with_seed(2));
    network.run(200, |client, tick| {
        for channel in [FLEETING, FLEETING, ORDERED].into_iter().filter(|_| client.id == 2) {
            let mut nonsense = vec![0; random.usize(..if channel == ORDERED { 30 } else { 600 })];
            nonsense.fill_with(|| if random.bool() { random.u8(..3) } else { random.u8(..) });
            client.connection.send_message(channel, nonsense);
        }
        if client.id == 2 && tick % 20 == 0 {
            client.connection.send_message(FLEETING, vec![1; 2000]);
        }
        brawl(client, tick)
    });
    network.assert_agreement();

    let mut greedy = network.links.pop().unwrap().client;
    greedy.connection.send_message(ORDERED, vec![0; 100_000]);
    assert!(greedy.advance(BRAKED).is_err());
    drop(greedy);
    // Its relay has gone too, and the server waits 15 s for one that has fallen silent.
    network.run(500, |_, _| BRAKED);
    network.assert_agreement();
    assert_eq!(network.server.players.len(), 2);
}
