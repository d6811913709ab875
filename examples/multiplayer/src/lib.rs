//! What a server and its clients share: their messages, and one tick of the game. See docs/multiplayer.md.

mod client;
mod server;
mod transport;

use std::ops::Range;
use std::time::Duration;

use everground::{Buggy, Controls, Terrain};
use renet::{ChannelConfig, ConnectionConfig, SendType};
use serde::{Deserialize, Serialize};

pub use crate::client::Client;
pub use crate::server::Server;

/// Where a server listens and a client calls, unless they are told otherwise.
pub const LOOPBACK: &str = "127.0.0.1:5730";
/// Four steps of a buggy.
pub const TICK: Duration = Duration::from_nanos(1_000_000_000 / 30);
const STEPS_A_TICK: usize = 4;

/// Controls and states are soon replaced, so a lost one is not sent again. The rest is, and keeps its order.
pub const FLEETING: u8 = 0;
pub const ORDERED: u8 = 1;
/// The longest message that the server takes. It fits in one packet.
const MESSAGE_BYTES: usize = 1000;

/// The throttle, the steering, the brake and the handbrake, in hundredths.
pub type Levers = [i8; 4];

#[derive(Serialize, Deserialize)]
enum ToServer {
    /// For a tick and those before it, the newest first.
    Levers {
        tick: u32,
        levers: Vec<Levers>,
    },
    Edit(String),
}

#[derive(Serialize, Deserialize)]
enum ToClient {
    /// A change of the ground, and its revision after that.
    Ground(Change, u64),
    Refusal(String),
    /// One player as a tick begins.
    Player {
        id: u64,
        tick: u32,
        levers: Levers,
        buggy: Vec<u8>,
    },
}

#[derive(Serialize, Deserialize)]
enum Change {
    Recipe(String),
    Edit(String),
    /// The edits with these indices.
    Forget(Range<usize>),
}

impl Change {
    fn applied_to(&self, terrain: &Terrain) -> Result<Terrain, everground::Error> {
        match self {
            Self::Recipe(text) => Terrain::from_recipe(&text.parse()?),
            Self::Edit(line) => terrain.edited(&line.parse()?),
            Self::Forget(indices) => terrain.without_edits(|index, _| indices.contains(&index)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Player {
    pub buggy: Buggy,
    /// They are held until others come.
    pub levers: Levers,
    /// The one that it is about to play.
    pub tick: u32,
}

/// The server plays each tick once. A client plays it again whenever it learns better, and gets the same bits.
fn play(terrain: &Terrain, players: &mut [&mut Player]) {
    for _ in 0..STEPS_A_TICK {
        Buggy::collide(players.iter_mut().map(|player| &mut player.buggy));
        for Player { buggy, levers, .. } in players.iter_mut() {
            let [throttle, steer, brake, handbrake] = levers.map(|lever| f64::from(lever) / 100.0);
            buggy.step(terrain, Controls { throttle, steer, brake, handbrake });
            if buggy.is_stranded() || buggy.is_lost(terrain) {
                buggy.recover(terrain);
            }
        }
    }
    players.iter_mut().for_each(|player| player.tick += 1);
}

/// The server holds no more than 4 kB from a client on each channel.
fn connection_config() -> ConnectionConfig {
    let channels = |max_memory_usage_bytes| {
        let ordered = SendType::ReliableOrdered { resend_time: Duration::from_millis(300) };
        let types = [(FLEETING, SendType::Unreliable), (ORDERED, ordered)];
        types.map(|(channel_id, send_type)| ChannelConfig { channel_id, max_memory_usage_bytes, send_type }).into()
    };
    ConnectionConfig {
        server_channels_config: channels(4 << 20),
        client_channels_config: channels(4 << 10),
        ..Default::default()
    }
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("a vector has room")
}
