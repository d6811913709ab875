//! A client runs ahead of the server by the time that its controls take to get there.
//!
//! ```text
//! the newest state from the server          now: what is drawn
//!   ├── play ── play ── play ── play ── play ──┤
//!       with its own controls as they were, and the others' as they last were
//! ```

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};

use anyhow::{Result, ensure};
use everground::{Buggy, Edit, Recipe, Terrain};
use renet::RenetClient;

use crate::transport::Caller;
use crate::{
    FLEETING, Levers, MESSAGE_BYTES, ORDERED, Player, TICK, ToClient, ToServer, connection_config, encode, play,
};

/// Ticks by which its controls should be early, and by which that may be off before it sets its clock.
const MARGIN: u32 = 4;
const DRIFT: u32 = 2;
/// Each message repeats the controls of this many ticks, in case some were lost.
const REPEATS: usize = 8;
/// Ticks of silence after which a player has left, or is out of sight.
const SILENCE: u32 = 45;

pub struct Client {
    pub id: u64,
    /// `None` until the recipe has come.
    pub terrain: Option<Terrain>,
    /// The newest that the server has said of each.
    pub confirmed: BTreeMap<u64, Player>,
    /// Why edits were refused.
    pub refusals: Vec<String>,
    pub connection: RenetClient,
    transport: Caller,
    tick: u32,
    history: BTreeMap<u32, Levers>,
}

impl Client {
    /// No two clients may have one `id`.
    pub fn connect(socket: UdpSocket, server_addr: SocketAddr, id: u64) -> Result<Self> {
        Ok(Self {
            id,
            terrain: None,
            confirmed: BTreeMap::new(),
            refusals: Vec::new(),
            connection: RenetClient::new(connection_config()),
            transport: Caller::new(socket, server_addr, id)?,
            tick: 0,
            history: BTreeMap::new(),
        })
    }

    /// The edit shows once the server has made it.
    pub fn ask_for(&mut self, edit: &Edit) {
        match encode(&ToServer::Edit(edit.to_string())) {
            message if message.len() > MESSAGE_BYTES => self.refusals.push("the edit's text is too long".into()),
            message => self.connection.send_message(ORDERED, message),
        }
    }

    /// Call it once for each [`TICK`]. It fails when the connection has ended.
    pub fn advance(&mut self, levers: Levers) -> Result<()> {
        self.transport.receive(&mut self.connection)?;
        for channel in [ORDERED, FLEETING] {
            while let Some(bytes) = self.connection.receive_message(channel) {
                self.hear(postcard::from_bytes(&bytes)?)?;
            }
        }
        self.confirmed.retain(|_, player| player.tick.abs_diff(self.tick) < SILENCE);
        self.history.retain(|&tick, _| tick < self.tick && tick + SILENCE >= self.tick);
        self.history.insert(self.tick, levers);
        let levers = self.history.values().rev().take(REPEATS).copied().collect();
        self.connection.send_message(FLEETING, encode(&ToServer::Levers { tick: self.tick, levers }));
        self.transport.send(&mut self.connection);
        self.tick += 1;
        Ok(())
    }

    fn hear(&mut self, message: ToClient) -> Result<()> {
        match message {
            ToClient::Ground(change, revision) => {
                let old = self.terrain.take().map_or_else(|| Terrain::from_recipe(&Recipe::default()), Ok)?;
                let new = self.terrain.insert(change.applied_to(&old)?);
                ensure!(
                    new.revision() == revision,
                    "this ground is not the server's; do both have one version of everground?"
                );
            }
            ToClient::Refusal(cause) => self.refusals.push(cause),
            ToClient::Player { id, tick, levers, buggy }
                if self.confirmed.get(&id).is_none_or(|old| old.tick < tick) =>
            {
                self.confirmed.insert(id, Player { buggy: Buggy::from_bytes(&buggy)?, levers, tick });
                let wanted = tick + (self.connection.rtt() / TICK.as_secs_f64()).round() as u32 + MARGIN;
                if id == self.id && self.tick.abs_diff(wanted) > DRIFT {
                    self.tick = wanted;
                }
            }
            ToClient::Player { .. } => {}
        }
        Ok(())
    }

    /// Rolls back to what the server has said, and plays on from there to now.
    pub fn predicted(&self) -> BTreeMap<u64, Player> {
        let Some(terrain) = &self.terrain else { return BTreeMap::new() };
        let mut players = self.confirmed.clone();
        for tick in players.values().map(|player| player.tick).min().unwrap_or(self.tick)..self.tick {
            if let Some((own, &levers)) = players.get_mut(&self.id).zip(self.history.get(&tick)) {
                own.levers = levers;
            }
            play(terrain, &mut Vec::from_iter(players.values_mut().filter(|player| player.tick == tick)));
        }
        players
    }
}
