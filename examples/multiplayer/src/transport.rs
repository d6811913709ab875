//! Carries renet's packets over UDP, with netcode's handshake and checksums.
//!
//! `renet_netcode` does this too, but gives no chance to drop the packets on which versions 2.0 of the two panic.

use std::net::{SocketAddr, UdpSocket};
use std::time::SystemTime;

use anyhow::{Result, bail};
use renet::{RenetClient, RenetServer};
use renetcode::{ClientAuthentication, NETCODE_MAX_PACKET_BYTES, NetcodeClient, NetcodeServer};
use renetcode::{ServerAuthentication, ServerConfig, ServerResult};

use crate::TICK;

/// Change it whenever the messages or the version of everground do.
const PROTOCOL: u64 = 1;
/// The most that are read in a tick, so that a flood cannot hold up the game.
const PACKETS: usize = 4096;

/// Passes on each waiting packet that is long enough for its sequence number and its 16 bytes of checksum.
fn receive(socket: &UdpSocket, mut take: impl FnMut(SocketAddr, &mut [u8])) {
    let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
    for _ in 0..PACKETS {
        match socket.recv_from(&mut buffer) {
            Ok((length, from)) if buffer[0] >> 4 <= 8 && length > usize::from(buffer[0] >> 4) + 16 => {
                take(from, &mut buffer[..length])
            }
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => break,
            _ => {}
        }
    }
}

pub struct Listener {
    socket: UdpSocket,
    netcode: NetcodeServer,
}

impl Listener {
    pub fn new(socket: UdpSocket, max_clients: usize) -> Result<Self> {
        socket.set_nonblocking(true)?;
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: SystemTime::UNIX_EPOCH.elapsed()?,
            max_clients,
            protocol_id: PROTOCOL,
            public_addresses: vec![socket.local_addr()?],
            // Anyone may join, and listen in. A real game hands out tokens, with `Secure`.
            authentication: ServerAuthentication::Unsecure,
        });
        Ok(Self { socket, netcode })
    }

    pub fn receive(&mut self, connections: &mut RenetServer) {
        let Self { socket, netcode } = self;
        connections.update(TICK);
        netcode.update(TICK);
        receive(socket, |from, packet| Self::act_on(netcode.process_packet(from, packet), socket, connections));
        for id in netcode.clients_id() {
            let outcome = if connections.is_connected(id) { netcode.update_client(id) } else { netcode.disconnect(id) };
            Self::act_on(outcome, socket, connections);
        }
    }

    fn act_on(outcome: ServerResult<'_, '_>, socket: &UdpSocket, connections: &mut RenetServer) {
        match outcome {
            // Kinds 2 and 3 are slices of a long message, which no client has a reason to send.
            ServerResult::None | ServerResult::Payload { payload: [2 | 3, ..], .. } => {}
            ServerResult::Payload { client_id, payload } => _ = connections.process_packet_from(payload, client_id),
            ServerResult::PacketToSend { addr, payload } => _ = socket.send_to(payload, addr),
            ServerResult::ClientConnected { client_id, addr, payload, .. } => {
                connections.add_connection(client_id);
                _ = socket.send_to(payload, addr);
            }
            ServerResult::ClientDisconnected { client_id, addr, payload } => {
                connections.remove_connection(client_id);
                payload.inspect(|payload| _ = socket.send_to(payload, addr));
            }
        }
    }

    /// A packet that cannot be sent is one more that is lost.
    pub fn send(&mut self, connections: &mut RenetServer) {
        for id in connections.clients_id() {
            for payload in connections.get_packets_to_send(id).unwrap_or_default() {
                _ = self
                    .netcode
                    .generate_payload_packet(id, &payload)
                    .map(|(to, packet)| self.socket.send_to(packet, to));
            }
        }
    }
}

pub struct Caller {
    socket: UdpSocket,
    netcode: NetcodeClient,
}

impl Caller {
    pub fn new(socket: UdpSocket, server_addr: SocketAddr, client_id: u64) -> Result<Self> {
        socket.set_nonblocking(true)?;
        socket.connect(server_addr)?;
        let entry = ClientAuthentication::Unsecure { protocol_id: PROTOCOL, client_id, server_addr, user_data: None };
        Ok(Self { socket, netcode: NetcodeClient::new(SystemTime::UNIX_EPOCH.elapsed()?, entry)? })
    }

    /// It fails when the connection has ended.
    pub fn receive(&mut self, connection: &mut RenetClient) -> Result<()> {
        connection.update(TICK);
        receive(&self.socket, |_, packet| {
            self.netcode.process_packet(packet).into_iter().for_each(|it| connection.process_packet(it))
        });
        self.netcode.update(TICK).inspect(|(packet, _)| _ = self.socket.send(packet));
        match (self.netcode.disconnect_reason(), connection.disconnect_reason()) {
            (Some(reason), _) => bail!("{reason}"),
            (_, Some(reason)) => bail!("{reason}"),
            _ => Ok(()),
        }
    }

    /// Until the handshake is done, what it sends is lost.
    pub fn send(&mut self, connection: &mut RenetClient) {
        for payload in connection.get_packets_to_send() {
            _ = self.netcode.generate_payload_packet(&payload).map(|(_, packet)| self.socket.send(packet));
        }
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        _ = self.netcode.disconnect().map(|(_, packet)| self.socket.send(packet));
    }
}
