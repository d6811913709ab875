//! What the user has done since the last frame.

use std::collections::HashSet;

use glam::DVec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};

use super::pedals::{Gamepad, Pedals};
use crate::settings::choices;

/// A press that moves fewer pixels than this is a click.
const CLICK_SLACK: f64 = 4.0;
/// Radians for each pixel that the mouse is dragged.
const LOOK_SPEED: f64 = 0.003;

choices! {
    /// What a key or a button asks for.
    pub enum Command {
        /// From driving to flying, or back.
        SwitchMode = "switch-mode",
        /// Hands the wheel to the autopilot, or takes it back.
        Cruise = "cruise",
        /// Starts the stage again.
        Rally = "rally",
        /// Starts the next one.
        NextStage = "next-stage",
        /// Puts the buggy back on its wheels.
        Recover = "recover",
        /// Moves the camera to its next mount.
        Camera = "camera",
        /// From the small map to the large, or back.
        Map = "map",
        /// Opens or closes the tools.
        Build = "build",
        /// Opens or closes the world's settings.
        World = "world",
        /// Closes either, and the large map.
        ClosePanel = "close-panel",
        /// Shows or hides the triangles' edges.
        Wireframe = "wireframe",
        /// The same for the levels of detail.
        Levels = "levels",
        /// The same for the queried quads.
        Queries = "queries",
        /// The same for the statistics.
        Statistics = "statistics",
        /// The same for the keys.
        Help = "help",
        /// Saves the picture.
        Screenshot = "screenshot",
        /// Takes back a stroke.
        Undo = "undo",
        /// Makes it again.
        Redo = "redo",
        /// Saves the recipe.
        Save = "save",
        /// Asks for the stamp's height map.
        OpenMap = "open-map",
        /// Builds the road, or answers yes.
        Confirm = "confirm",
        /// Drops the road, closes a panel, or quits.
        Cancel = "cancel",
        /// Quits without saving.
        Discard = "discard",
    }
}

impl Command {
    fn of_key(key: KeyCode) -> Option<Self> {
        use KeyCode::*;
        Some(match key {
            KeyF => Self::SwitchMode,
            KeyV => Self::Cruise,
            KeyT => Self::Rally,
            KeyN => Self::NextStage,
            KeyR => Self::Recover,
            KeyC => Self::Camera,
            KeyM => Self::Map,
            KeyB => Self::Build,
            KeyG => Self::World,
            Digit1 => Self::Wireframe,
            Digit2 => Self::Levels,
            Digit3 => Self::Queries,
            KeyI => Self::Statistics,
            KeyH => Self::Help,
            KeyP | F12 => Self::Screenshot,
            Enter | NumpadEnter => Self::Confirm,
            Escape => Self::Cancel,
            _ => return None,
        })
    }
}

/// Keys go by their place on the keyboard, so WASD is a cluster in every layout.
#[derive(Default)]
pub struct Input {
    held: HashSet<KeyCode>,
    pub pressed: Vec<KeyCode>,
    /// Radians to the right and down.
    pub look: DVec2,
    /// Notches away from the user.
    pub wheel: f64,
    /// How far the mouse has moved while a button has been down, in pixels.
    drag: Option<f64>,
    /// In pixels from the top left.
    pub cursor: DVec2,
    pub click: Option<DVec2>,
    /// While it is set, the left button works a tool, and only the others look round.
    pub has_tool: bool,
    /// Where that button went down, and whether it still is.
    pub tool_press: Option<DVec2>,
    pub is_tool_down: bool,
    modifiers: ModifiersState,
    pub commands: Vec<Command>,
    pub gamepad: Gamepad,
}

impl Input {
    /// The keys and the gamepad together.
    pub fn pedals(&self) -> Pedals {
        use KeyCode::*;
        let pad = self.gamepad.pedals;
        Pedals {
            forwards: self.axis(&[KeyS, ArrowDown], &[KeyW, ArrowUp]) + pad.forwards,
            steer: self.axis(&[KeyA, ArrowLeft], &[KeyD, ArrowRight]) + pad.steer,
            handbrake: self.any(&[Space]) + pad.handbrake,
            ..pad
        }
    }

    /// Presses that were `taken` by the HUD are ignored, but releases always count.
    pub fn handle(&mut self, event: &WindowEvent, taken: bool) {
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                let PhysicalKey::Code(key) = event.physical_key else { return };
                match event.state.is_pressed() {
                    false => self.release(key),
                    // X11 makes these up from the keys that are down when it gets to the focus. Their real presses may follow.
                    true if taken || *is_synthetic => {}
                    true => self.press(key, event.logical_key.to_text(), event.repeat),
                }
            }
            WindowEvent::CursorMoved { position, .. } => self.cursor = DVec2::new(position.x, position.y),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. }
                if self.has_tool && self.drag.is_none() =>
            {
                self.is_tool_down = state.is_pressed() && !taken;
                self.tool_press = self.is_tool_down.then_some(self.cursor).or(self.tool_press);
            }
            WindowEvent::MouseInput { state, button, .. } => {
                if *button == MouseButton::Left && !state.is_pressed() && self.drag.is_some() && !self.is_looking() {
                    self.click = Some(self.cursor);
                }
                self.drag = (state.is_pressed() && !taken).then_some(0.0);
            }
            WindowEvent::MouseWheel { delta, .. } if !taken => {
                self.wheel += match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 50.0,
                };
            }
            WindowEvent::Focused(false) => (self.held, self.drag, self.is_tool_down) = Default::default(),
            _ => {}
        }
    }

    /// `text` is what the key types in the user's layout.
    pub fn press(&mut self, key: KeyCode, text: Option<&str>, is_repeat: bool) {
        if self.modifiers.control_key() || self.modifiers.super_key() {
            self.commands.extend(self.shortcut(key, text));
        } else if self.held.insert(key) && !is_repeat {
            self.pressed.push(key);
            self.commands.extend(Command::of_key(key));
        }
    }

    pub fn release(&mut self, key: KeyCode) {
        self.held.remove(&key);
    }

    /// Shortcuts go by their letters, or by their places in a layout with no Latin ones.
    fn shortcut(&self, key: KeyCode, text: Option<&str>) -> Option<Command> {
        let letter = text.filter(|letter| letter.len() == 1);
        let is = |own: &str, place: KeyCode| letter.map_or(key == place, |letter| letter.eq_ignore_ascii_case(own));
        let undo = if self.modifiers.shift_key() { Command::Redo } else { Command::Undo };
        let shortcuts =
            [("z", KeyCode::KeyZ, undo), ("y", KeyCode::KeyY, Command::Redo), ("s", KeyCode::KeyS, Command::Save)];
        shortcuts.into_iter().find(|&(letter, place, _)| is(letter, place)).map(|(.., command)| command)
    }

    /// Looks round with no button down, as two fingers do.
    pub fn turn(&mut self, pixels: DVec2) {
        self.look += pixels * LOOK_SPEED;
    }

    pub fn mouse_moved(&mut self, pixels: DVec2) {
        if let Some(drag) = &mut self.drag {
            *drag += pixels.length();
            self.turn(pixels);
        }
    }

    pub fn is_looking(&self) -> bool {
        self.drag.is_some_and(|drag| drag > CLICK_SLACK)
    }

    /// 1 if any of the keys is down, or was tapped since the last frame.
    pub fn any(&self, keys: &[KeyCode]) -> f64 {
        f64::from(keys.iter().any(|key| self.held.contains(key) || self.pressed.contains(key)))
    }

    pub fn axis(&self, less: &[KeyCode], more: &[KeyCode]) -> f64 {
        self.any(more) - self.any(less)
    }

    pub fn end_frame(&mut self) {
        self.pressed.clear();
        #[cfg(feature = "gamepad")]
        self.gamepad.poll(&mut self.commands);
        self.look = DVec2::ZERO;
        self.wheel = 0.0;
    }
}
