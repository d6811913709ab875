//! Finding an adapter, and running the program.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

use everground::Gpu;

/// Says that a test is skipped, past the harness's capture. In CI nothing may be skipped.
pub fn skip(reason: impl std::fmt::Display) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "this test must run in CI, but {reason}");
    let test = std::thread::current();
    let _ = writeln!(std::io::stderr(), "skipped {}: {reason}", test.name().unwrap_or_default());
}

pub fn gpu() -> Option<&'static Gpu> {
    static GPU: LazyLock<Result<Gpu, everground::Error>> = LazyLock::new(Gpu::headless);
    GPU.as_ref().map_err(skip).ok()
}

/// The program in `folder`, with no display.
pub fn program(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_everground"));
    command.args(arguments.split_whitespace()).current_dir(folder);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

/// Standard output and then standard error.
pub fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}

pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", text(&output));
    text(&output)
}

pub fn fails(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?}: {}", text(&output));
    text(&output)
}

/// The size and the RGB bytes of a PNG file.
pub fn read_png(path: impl AsRef<Path>) -> ([u32; 2], Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    ([frame.width, frame.height], bytes)
}

/// The mean difference of two pictures, in levels from 0 to 255.
pub fn difference(first: &[u8], second: &[u8]) -> f64 {
    first.iter().zip(second).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / first.len() as f64
}
