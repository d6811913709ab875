//! The page's events, for the viewer. Places are CSS pixels.

use everground::glam::DVec2;
use everground::viewer::{Command, Entry, Pedals};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};
use wasm_bindgen::prelude::*;
use winit::event::{DeviceId, ElementState, MouseButton, WindowEvent};
use winit::keyboard::{KeyCode, ModifiersState};

use crate::address::link_to;
use crate::site::Site;

#[wasm_bindgen]
impl Site {
    /// One of the viewer's commands, by its name.
    pub fn command(&mut self, name: &str) {
        let command = Command::ALL.iter().find(|command| command.name() == name);
        self.input().into_iter().for_each(|input| input.commands.extend(command));
    }

    /// Takes a control's new value. If that chooses another preset or seed, it changes nothing, and returns their link.
    pub fn enter(&mut self, id: String, value: String) -> Option<String> {
        let viewer = self.viewer()?;
        viewer.enter(&Entry { id, value });
        link_to(&viewer.take_other_world()?)
    }

    /// `across` and `down` are shares of the map's width, from its middle.
    #[wasm_bindgen(js_name = clickMap)]
    pub fn click_map(&mut self, across: f64, down: f64, jumps: bool) {
        self.viewer().into_iter().for_each(|viewer| viewer.click_map([across, down], jumps));
    }

    #[wasm_bindgen(js_name = choosePen)]
    pub fn choose_pen(&mut self, name: &str) {
        self.viewer().into_iter().for_each(|viewer| viewer.choose_pen(name));
    }

    /// Its place is as for a click.
    #[wasm_bindgen(js_name = drawOnMap)]
    pub fn draw_on_map(&mut self, across: f64, down: f64, lifts: bool) {
        self.viewer().into_iter().for_each(|viewer| viewer.draw_on_map([across, down], lifts));
    }

    /// `code` and `text` are a `KeyboardEvent`'s `code` and `key`. Cmd counts as Ctrl.
    pub fn key(&mut self, code: &str, text: &str, is_down: bool, repeat: bool, ctrl: bool, shift: bool) {
        let mut state = ModifiersState::empty();
        state.set(ModifiersState::CONTROL, ctrl);
        state.set(ModifiersState::SHIFT, shift);
        let Some(input) = self.input() else { return };
        input.handle(&WindowEvent::ModifiersChanged(state.into()), false);
        // winit has the web's names for keys.
        match KeyCode::deserialize(StrDeserializer::<Error>::new(code)) {
            Ok(key) if is_down => input.press(key, Some(text), repeat),
            Ok(key) => input.release(key),
            Err(_) => {}
        }
    }

    #[wasm_bindgen(js_name = movePointer)]
    pub fn move_pointer(&mut self, x: f64, y: f64) {
        let ratio = self.ratio;
        let Some(input) = self.input() else { return };
        let from = std::mem::replace(&mut input.cursor, DVec2::new(x, y) * ratio);
        input.mouse_moved((input.cursor - from) / ratio);
    }

    /// Looks round by so many pixels, with no button down.
    pub fn turn(&mut self, right: f64, down: f64) {
        self.input().into_iter().for_each(|input| input.turn(DVec2::new(right, down)));
    }

    /// `number` is a `PointerEvent`'s `button`.
    pub fn button(&mut self, number: i32, pressed: bool) {
        let button = match number {
            0 => MouseButton::Left,
            2 => MouseButton::Right,
            _ => MouseButton::Middle,
        };
        let state = if pressed { ElementState::Pressed } else { ElementState::Released };
        let event = WindowEvent::MouseInput { device_id: DeviceId::dummy(), state, button };
        self.input().into_iter().for_each(|input| input.handle(&event, false));
    }

    /// Away from the user.
    pub fn wheel(&mut self, notches: f64) {
        self.input().into_iter().for_each(|input| input.wheel += notches);
    }

    /// From a gamepad or the controls on the screen, each from -1 to 1.
    pub fn pedals(&mut self, forwards: f64, steer: f64, handbrake: f64, rise: f64, sideways: f64) {
        let pedals = Pedals { forwards, steer, handbrake, rise, sideways };
        self.input().into_iter().for_each(|input| input.gamepad.pedals = pedals);
    }

    /// Lets go of every key and button.
    pub fn blur(&mut self) {
        self.input().into_iter().for_each(|input| input.handle(&WindowEvent::Focused(false), false));
    }
}
