//! `client [ADDRESS:PORT]` joins the server there, or else the one on loopback. W, A, S and D drive, and Space digs a crater.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::net::{ToSocketAddrs, UdpSocket};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use everground::glam::{DVec3, Vec3Swizzles};
use everground::{Camera, Edit, Gpu, PaintedBuggy, Quality, Renderer, Scene, Surface, Terrain, wgpu};
use multiplayer::{Client, LOOPBACK, Player, TICK};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

/// Metres from the buggy: behind it and above it for the camera, and ahead of it for a crater.
const BEHIND: f64 = 9.0;
const ABOVE: f64 = 3.5;
const AHEAD: f64 = 25.0;

struct Game {
    client: Client,
    keys: HashSet<KeyCode>,
    /// When the next tick is.
    due: Instant,
    /// As the last two ticks ended. The picture lies between them.
    shown: [BTreeMap<u64, Player>; 2],
    screen: Option<Screen>,
    outcome: Result<()>,
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    renderer: Renderer,
    revision: u64,
    drawn_at: Instant,
    scene: Scene,
}

impl Game {
    fn frame(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let axis = |more, less| 100 * (i8::from(self.keys.contains(&more)) - i8::from(self.keys.contains(&less)));
        let levers = [axis(KeyCode::KeyW, KeyCode::KeyS), axis(KeyCode::KeyD, KeyCode::KeyA), 0, 0];
        let now = Instant::now();
        while self.due <= now {
            self.due += TICK;
            self.client.advance(levers)?;
            if self.due + TICK > now {
                self.shown = [std::mem::take(&mut self.shown[1]), self.client.predicted()];
            }
        }
        self.client.refusals.drain(..).for_each(|cause| eprintln!("Refused: {}", cause.escape_debug()));
        let Some((terrain, own)) = self.client.terrain.as_ref().zip(self.shown[1].get(&self.client.id)) else {
            std::thread::sleep(self.due - now);
            return Ok(());
        };
        let screen = match &mut self.screen {
            Some(screen) => screen,
            None => self.screen.insert(Screen::open(events, terrain, own.buggy.position())?),
        };
        if std::mem::replace(&mut screen.revision, terrain.revision()) != screen.revision {
            screen.renderer.set_terrain(terrain.clone())?;
        }
        let share = 1.0 - (self.due - now).div_duration_f64(TICK);
        let painted = |(id, player): (&u64, &Player)| {
            let before = self.shown[0].get(id).unwrap_or(player).buggy.pose();
            PaintedBuggy::new(before.lerp(&player.buggy.pose(), share), [0, 8, 16].map(|bits| (id >> bits) as u8))
        };
        screen.scene.buggies = self.shown[1].iter().map(painted).collect();
        let pose = painted((&self.client.id, own)).pose;
        let eye = pose.position + (pose.rotation * DVec3::Z).with_y(0.0).normalize_or(DVec3::Z) * BEHIND;
        let floor = terrain.height(eye.x, eye.z).unwrap_or(eye.y).max(eye.y);
        screen.scene.camera = Camera::looking_at(eye.with_y(floor + ABOVE), pose.position + DVec3::Y * 2.0);
        screen.draw();
        Ok(())
    }
}

impl Screen {
    fn open(events: &ActiveEventLoop, terrain: &Terrain, eye: DVec3) -> Result<Self> {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("everground: multiplayer"))?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let config =
            surface.get_default_config(&gpu.adapter, 0, 0).context("the adapter cannot draw to this window")?;
        let mut renderer =
            Renderer::new(&gpu.device, &gpu.queue, config.format, Quality::for_adapter(&gpu.adapter), terrain.clone())?;
        renderer.finish(eye);
        let scene = Scene::new(Camera::new(eye, 0.0, 0.0));
        Ok(Self {
            window,
            surface,
            config,
            gpu,
            renderer,
            revision: terrain.revision(),
            drawn_at: Instant::now(),
            scene,
        })
    }

    fn draw(&mut self) {
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let size = self.window.inner_size();
        let size = (size.width.max(1), size.height.max(1));
        if size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let (Success(frame) | Suboptimal(frame)) = self.surface.get_current_texture() else {
            return self.surface.configure(&self.gpu.device, &self.config);
        };
        let seconds = std::mem::replace(&mut self.drawn_at, Instant::now()).elapsed().as_secs_f64();
        self.scene.seconds += seconds;
        self.renderer.update(self.scene.camera.position, seconds);
        self.renderer.draw(&self.scene, &frame.texture.create_view(&Default::default()));
        self.gpu.queue.present(frame);
    }
}

impl ApplicationHandler for Game {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if !event.repeat => {
                match (event.physical_key, event.state.is_pressed()) {
                    (PhysicalKey::Code(KeyCode::Space), true) => {
                        let Some(Player { buggy, .. }) = self.shown[1].get(&self.client.id) else { return };
                        let place = (buggy.position() + buggy.rotation() * DVec3::NEG_Z * AHEAD).xz();
                        self.client.ask_for(&Edit::crater(place, 5.0, 1.5).with_material(Surface::Dirt));
                    }
                    (PhysicalKey::Code(key), true) => _ = self.keys.insert(key),
                    (PhysicalKey::Code(key), false) => _ = self.keys.remove(&key),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let Err(error) = self.frame(events) {
            self.outcome = Err(error);
            events.exit();
        }
    }

    /// The surface must go before the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}

fn main() -> Result<()> {
    let address = std::env::args().nth(1).unwrap_or(LOOPBACK.into());
    let server = address.to_socket_addrs().ok().and_then(|mut found| found.next());
    let server = server.with_context(|| format!("`{address}` is not an address with a port, such as {LOOPBACK}"))?;
    let socket = UdpSocket::bind(if server.is_ipv4() { "0.0.0.0:0" } else { "[::]:0" })?;
    println!("Joining {server}. W, A, S and D drive, and Space digs.");
    let client = Client::connect(socket, server, RandomState::new().hash_one(0))?;
    let (keys, shown) = Default::default();
    let mut game = Game { client, keys, due: Instant::now(), shown, screen: None, outcome: Ok(()) };
    let events = EventLoop::new()?;
    events.set_control_flow(ControlFlow::Poll);
    events.run_app(&mut game)?;
    game.outcome.with_context(|| format!("the game with {server} has ended"))
}
