//! The server alone decides where the buggies are, and which edits are made in which order.

use std::collections::BTreeMap;
use std::net::UdpSocket;

use anyhow::{Context, Result, ensure};
use everground::glam::{DVec2, Vec3Swizzles};
use everground::{Buggy, BuggySettings, Edit, RoadStart, Terrain};
use renet::{RenetServer, ServerEvent};

use crate::transport::Listener;
use crate::{
    Change, FLEETING, Levers, MESSAGE_BYTES, ORDERED, Player, ToClient, ToServer, connection_config, encode, play,
};

/// The most that it takes from a client: messages in a tick, and ticks ahead.
const MESSAGES: usize = 16;
const LEAD: u32 = 60;
/// Ticks between one client's edits. Then the most for each: square metres, bytes, metres from its buggy, and metres up or down.
const EDIT_TICKS: u32 = 10;
const EDIT_AREA: f64 = 2500.0;
const EDIT_BYTES: usize = 20_000;
const EDIT_REACH: f64 = 100.0;
const EDIT_DEPTH: f64 = 10.0;
/// A client hears every third tick, of itself and of the nearest others within so many metres.
const SEND_TICKS: u32 = 3;
const SEEN: usize = 16;
const SIGHT: f64 = 500.0;

pub struct Server {
    pub terrain: Terrain,
    pub players: BTreeMap<u64, Player>,
    pub tick: u32,
    /// With more edits from clients than this, it forgets the older half. Those that the world came with stay.
    pub most_edits: usize,
    pub connections: RenetServer,
    transport: Listener,
    /// What each client wants in the ticks to come, and the tick from which it may edit again.
    wishes: BTreeMap<(u32, u64), Levers>,
    edits_from: BTreeMap<u64, u32>,
    /// How many edits the world came with, and how many are from clients.
    own_edits: usize,
    edit_count: usize,
    starts: Vec<RoadStart>,
}

impl Server {
    /// Up to `max_clients` players start on the roads near a place.
    pub fn new(socket: UdpSocket, terrain: Terrain, near: DVec2, max_clients: usize) -> Result<Self> {
        Ok(Self {
            players: BTreeMap::new(),
            tick: 0,
            most_edits: 2000,
            connections: RenetServer::new(connection_config()),
            transport: Listener::new(socket, max_clients)?,
            wishes: BTreeMap::new(),
            edits_from: BTreeMap::new(),
            own_edits: terrain.edits().len(),
            edit_count: 0,
            starts: terrain.road_starts(near.x, near.y, max_clients, 12.0)?,
            terrain,
        })
    }

    /// Call it once for each [`TICK`](crate::TICK).
    pub fn advance(&mut self) -> Result<()> {
        self.transport.receive(&mut self.connections);
        while let Some(event) = self.connections.get_event() {
            match event {
                ServerEvent::ClientConnected { client_id } => self.welcome(client_id)?,
                ServerEvent::ClientDisconnected { client_id, .. } => {
                    self.players.remove(&client_id);
                    self.edits_from.remove(&client_id);
                }
            }
        }
        for id in self.connections.clients_id() {
            self.listen_to(id);
        }
        if self.edit_count > self.most_edits {
            let change = Change::Forget(self.own_edits..self.own_edits + self.edit_count / 2);
            // It fails only if a building would be left over a hole, and then all the edits stay.
            if let Ok(terrain) = change.applied_to(&self.terrain) {
                self.edit_count -= self.edit_count / 2;
                self.announce(change, terrain);
            }
        }
        while let Some(wish) = self.wishes.first_entry().filter(|wish| wish.key().0 <= self.tick) {
            let ((_, id), levers) = wish.remove_entry();
            self.players.entry(id).and_modify(|player| player.levers = levers);
        }
        play(&self.terrain, &mut Vec::from_iter(self.players.values_mut()));
        self.tick += 1;
        self.send_players();
        self.transport.send(&mut self.connections);
        Ok(())
    }

    fn welcome(&mut self, id: u64) -> Result<()> {
        let is_free =
            |start: &&RoadStart| self.players.values().all(|other| other.buggy.position().distance(start.point) > 6.0);
        let spawn = |RoadStart { point, heading, .. }: &RoadStart| {
            Buggy::spawn_with(&self.terrain, point.x, point.z, *heading, BuggySettings::default()).ok()
        };
        let buggy =
            self.starts.iter().filter(is_free).chain(&self.starts).find_map(spawn).context("no start has ground")?;
        self.players.insert(id, Player { buggy, levers: [0; 4], tick: self.tick });
        let recipe = self.terrain.recipe().context("no recipe gives this terrain")?;
        let message = ToClient::Ground(Change::Recipe(recipe.to_string()), self.terrain.revision());
        self.connections.send_message(id, ORDERED, encode(&message));
        Ok(())
    }

    /// What is over a limit, or makes no sense, is dropped.
    fn listen_to(&mut self, id: u64) {
        let connections = &mut self.connections;
        let next = || connections.receive_message(id, ORDERED).or_else(|| connections.receive_message(id, FLEETING));
        let messages = Vec::from_iter(std::iter::from_fn(next));
        for bytes in messages.iter().take(MESSAGES).filter(|bytes| bytes.len() <= MESSAGE_BYTES) {
            match postcard::from_bytes(bytes) {
                Ok(ToServer::Levers { tick, levers }) if tick <= self.tick + LEAD => {
                    // The newest counts even if it is late.
                    let ticks = (self.tick..=tick.max(self.tick)).rev();
                    self.wishes.extend(ticks.map(|tick| (tick, id)).zip(levers));
                }
                Ok(ToServer::Edit(line)) => {
                    if let Err(cause) = self.edit(id, &line) {
                        self.connections.send_message(id, ORDERED, encode(&ToClient::Refusal(cause.to_string())));
                    }
                }
                _ => {}
            }
        }
    }

    fn edit(&mut self, id: u64, line: &str) -> Result<()> {
        let from = self.edits_from.entry(id).or_default();
        ensure!(self.tick >= *from, "it is too soon after the last edit");
        *from = self.tick + EDIT_TICKS;
        let edit: Edit = line.parse()?;
        let cost = self.terrain.edit_cost(&edit)?;
        ensure!(cost.area <= EDIT_AREA && cost.bytes <= EDIT_BYTES, "the edit is too large");
        let [min, max] = cost.bounds.context("there is nothing to remove")?;
        let position = self.players[&id].buggy.position();
        ensure!(position.xz().distance(min).max(position.xz().distance(max)) <= EDIT_REACH, "the edit is too far away");
        let depth =
            cost.levels.into_iter().flatten().map(|level| (level - position.y).abs()).fold(cost.shift, f64::max);
        ensure!(depth <= EDIT_DEPTH, "the edit is too deep or too high");
        let edited = self.terrain.edited(&edit)?;
        self.edit_count += 1;
        self.announce(Change::Edit(edit.to_string()), edited);
        Ok(())
    }

    fn announce(&mut self, change: Change, terrain: Terrain) {
        self.connections.broadcast_message(ORDERED, encode(&ToClient::Ground(change, terrain.revision())));
        self.terrain = terrain;
    }

    /// Each goes in a message of its own, so that a lost packet loses little.
    fn send_players(&mut self) {
        let message = |(&id, &Player { buggy, levers, tick })| {
            (buggy.position(), encode(&ToClient::Player { id, tick, levers, buggy: buggy.to_bytes() }))
        };
        let messages = Vec::from_iter(self.players.iter().map(message));
        for (&id, player) in self.players.iter().skip((self.tick % SEND_TICKS) as usize).step_by(SEND_TICKS as usize) {
            let gaps = messages.iter().map(|(position, bytes)| (position.distance(player.buggy.position()), bytes));
            let mut seen = Vec::from_iter(gaps.filter(|(gap, _)| *gap < SIGHT));
            seen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            seen.into_iter()
                .take(1 + SEEN)
                .for_each(|(_, bytes)| self.connections.send_message(id, FLEETING, bytes.clone()));
        }
    }
}
