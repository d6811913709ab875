//! The real window, on an X server of the test's own, worked by key presses.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use everground::{Recipe, Terrain};
use tempfile::{TempDir, tempdir};

use crate::common::preset;
use crate::support::{difference, fails, gpu, program, read_png, skip, succeeds};

/// A process that ends with the test, however that ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Ends a process unless the sender is dropped in time, so that a lost key fails a test and does not hang it.
fn kill_when_hung(process: u32) -> Sender<()> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        if receiver.recv_timeout(Duration::from_secs(600)) == Err(RecvTimeoutError::Timeout) {
            let _ = Command::new("sh").arg("-c").arg(format!("kill {process}")).status();
        }
    });
    sender
}

struct Desktop {
    program: Running,
    messages: BufReader<ChildStderr>,
    display: String,
    window: String,
    folder: TempDir,
    server: Running,
    _watchdog: Sender<()>,
}

impl Desktop {
    fn start(arguments: &str) -> Option<Self> {
        Self::start_in(tempdir().unwrap(), arguments)
    }

    fn start_in(folder: TempDir, arguments: &str) -> Option<Self> {
        gpu()?;
        let server = Command::new("xdotool").arg("version").output().and_then(|_| {
            let mut server = Command::new("Xvfb");
            server.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x24"]);
            server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
        });
        let mut server = Running(server.map_err(|_| skip("Xvfb or xdotool is not installed")).ok()?);
        let display = format!(":{}", BufReader::new(server.0.stdout.take()?).lines().next().unwrap().unwrap());

        let mut command = program(folder.path(), &format!("{arguments} --size 320x200 --quality low"));
        let mut program =
            Running(command.env("DISPLAY", &display).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let _watchdog = kill_when_hung(program.0.id());
        let messages = BufReader::new(program.0.stderr.take()?);
        let mut desktop = Self { program, messages, display, window: String::new(), folder, server, _watchdog };
        desktop.wait_for("Drawing with ");
        desktop.window = desktop.xdotool("search --sync --name everground").trim().into();
        desktop.xdotool(&format!("windowfocus --sync {0} mousemove --window {0} 300 100", desktop.window));
        desktop.screenshot();
        Some(desktop)
    }

    fn xdotool(&self, commands: &str) -> String {
        succeeds(Command::new("xdotool").args(commands.split_whitespace()).env("DISPLAY", &self.display))
    }

    /// The rest of the program's next message that starts with `start`.
    fn wait_for(&mut self, start: &str) -> String {
        let mut others = String::new();
        for line in self.messages.by_ref().lines().map(Result::unwrap) {
            match line.strip_prefix(start) {
                Some(rest) => return rest.into(),
                None => others += &line,
            }
        }
        panic!("the program ended without saying `{start}`: {others}");
    }

    /// It also shows that every earlier key has been dealt with.
    fn screenshot(&mut self) -> ([u32; 2], Vec<u8>) {
        self.xdotool("key p");
        let name = self.wait_for("Wrote ");
        read_png(self.folder.path().join(name))
    }

    /// Holds a key for at least `frames` frames, however slow the machine is.
    fn hold(&mut self, key: &str, frames: u32) {
        self.xdotool(&format!("keydown {key}"));
        for _ in 0..frames {
            std::thread::sleep(Duration::from_millis(100));
            self.screenshot();
        }
        self.xdotool(&format!("keyup {key}"));
    }

    /// Opens the tools in a window with room beside them. The brush raises the ground.
    fn start_building(&mut self) {
        self.xdotool(&format!("windowsize --sync {} 640 400 key b", self.window));
        assert!((0..20).any(|_| self.screenshot().0 == [640, 400]));
    }

    fn click(&mut self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove --window {} {x} {y}", self.window));
        self.screenshot();
        self.xdotool("click 1");
        self.screenshot();
    }

    /// Quits, and returns the x, z, altitude, heading and pitch that the program prints.
    fn quit(mut self) -> [f64; 5] {
        self.xdotool("key Escape");
        let mut said = String::new();
        self.program.0.stdout.take().unwrap().read_to_string(&mut said).unwrap();
        assert!(self.program.0.wait().unwrap().success());
        said.split([' ', ',', '\n']).filter_map(|word| word.parse().ok()).collect::<Vec<_>>().try_into().unwrap()
    }
}

#[test]
fn the_window_flies_with_key_presses() {
    let Some(mut desktop) = Desktop::start("fly --world fbm --at 1e11,0 --heading 90 --pitch -20 --altitude 30") else {
        return;
    };
    let plain = desktop.screenshot().1;
    for key in ["1", "2"] {
        desktop.xdotool(&format!("key {key}"));
        assert!(difference(&plain, &desktop.screenshot().1) > 2.0, "key {key} changes nothing");
        desktop.xdotool(&format!("key {key}"));
        desktop.screenshot();
    }
    for (width, height) in [(1, 1), (400, 300)] {
        desktop.xdotool(&format!("windowsize --sync {} {width} {height}", desktop.window));
        assert!((0..20).any(|_| desktop.screenshot().0 == [width, height]));
    }
    // East and down, into the ground.
    desktop.hold("w", 8);
    desktop.hold("q", 12);
    desktop.xdotool(&format!("mousemove --window {} 390 150 sleep 0.5 mousedown 3", desktop.window));
    desktop.screenshot();
    desktop.xdotool("mousemove_relative -- -100 0");
    desktop.screenshot();
    desktop.xdotool("mouseup 3");

    let [x, z, altitude, heading, _] = desktop.quit();
    assert!(x > 1e11 + 30.0 && z.abs() < 0.1, "it flew to {x}, {z}");
    assert!((0.5..0.5 + preset("fbm", 1).max_slope()).contains(&altitude), "it is {altitude} m above the ground");
    assert!((45.0..85.0).contains(&heading), "dragging left turned it to {heading}°");
}

#[test]
fn a_key_counts_if_it_comes_with_the_focus_while_the_program_is_busy() {
    let Some(mut desktop) = Desktop::start("fly --world fbm") else { return };
    let pointer = desktop.xdotool("mousemove 790 590 getmouselocation");
    let (_, background) = pointer.split_once("window:").unwrap();
    let signal =
        |name: &str| succeeds(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", desktop.program.0.id())));
    signal("STOP");
    desktop.xdotool(&format!("windowfocus {background} windowfocus {} keydown p", desktop.window));
    signal("CONT");
    let name = desktop.wait_for("Wrote ");
    assert_eq!(read_png(desktop.folder.path().join(name)).0, [320, 200]);
}

#[test]
fn the_window_drives_with_key_presses() {
    let recipe = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&recipe, "version = 1\n[[layer]]\nkind = 'noise'\namplitude = 3").unwrap();
    let arguments = format!("drive --world {} --at 0,1e9 --heading 0 --fleet 5", recipe.path().display());
    let Some(mut desktop) = Desktop::start(&arguments) else { return };
    desktop.hold("w", 12);
    desktop.xdotool("keydown Right");
    desktop.hold("Up", 3);
    desktop.xdotool("keyup Right");
    desktop.hold("space", 5);
    for key in ["3", "c", "c", "c", "r", "f", "f"] {
        desktop.xdotool(&format!("key {key}"));
        desktop.screenshot();
    }
    desktop.xdotool(&format!("mousemove --window {} 230 140 sleep 0.5", desktop.window));
    desktop.screenshot();
    desktop.xdotool("click 1");
    let picked = desktop.wait_for("Picked triangle ");
    let cell: Vec<f64> = picked.split(':').take(2).map(|index| index.parse().unwrap()).collect();

    let [x, z, altitude, ..] = desktop.quit();
    assert!(z < 1e9 - 3.0 && x > 0.05, "north and then right took it to {x}, {z}");
    assert!(altitude < 1.5, "it is {altitude} m up");
    assert!((cell[0] - x).hypot(cell[1] - z) < 100.0, "it picked {picked} from {x}, {z}");
}

#[test]
fn a_saved_recipe_reloads_and_a_bad_one_keeps_the_last_good_world() {
    let recipe = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    let save =
        |surface: &str| std::fs::write(&recipe, format!("version = 1\n[surface]\nclouds = 0\n{surface}")).unwrap();
    save("");
    let Some(mut desktop) = Desktop::start(&format!("fly --world {} --pitch -80", recipe.path().display())) else {
        return;
    };
    let grass = desktop.screenshot().1;
    save("snow_line = -900");
    desktop.wait_for("Reloaded ");
    let snow = desktop.screenshot().1;
    assert!(difference(&grass, &snow) > 60.0);
    save("snow_lime = 900");
    assert!(desktop.wait_for("Keeping the last good world: ").contains("line 4: unknown key `snow_lime`"));
    assert!(difference(&snow, &desktop.screenshot().1) < 10.0);
}

#[test]
fn edits_are_undone_saved_among_comments_and_never_lost() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, "# Mine.\nversion = 1\n[surface]\nclouds = 0 # clear\n").unwrap();
    let read = |path: &std::path::Path| std::fs::read_to_string(path).unwrap().parse::<Recipe>().unwrap();
    let arguments = format!("fly --world {} --at 0,0 --altitude 90 --pitch -90", path.display());
    let Some(mut desktop) = Desktop::start(&arguments) else { return };
    desktop.start_building();
    [(320, 200), (200, 300), (100, 200)].into_iter().for_each(|(x, y)| desktop.click(x, y));
    desktop.xdotool("key ctrl+z ctrl+z ctrl+y ctrl+s");
    desktop.wait_for("Saved ");
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.starts_with("# Mine.\nversion = 3\n[surface]\nclouds = 0 # clear\n"), "{text}");
    assert_eq!(read(&path).edits.len(), 2);
    assert_eq!(Terrain::from_recipe(&read(&path)).unwrap().height(0.0, 0.0), Some(3.0));

    desktop.click(100, 100);
    std::fs::write(&path, text.replace("clouds = 0", "clouds = 1")).unwrap();
    assert!(desktop.wait_for("Reloaded ").ends_with("unsaved edits kept: 1"));
    desktop.xdotool("key Escape");
    desktop.screenshot();
    desktop.xdotool("key Escape");
    desktop.wait_for("There are unsaved changes");
    desktop.xdotool("key Return");
    assert!(desktop.program.0.wait().unwrap().success());
    assert_eq!((read(&path).edits.len(), read(&path).surface.clouds), (3, 1.0));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_stroke_on_a_height_map_survives_any_end_and_is_saved_with_its_map() {
    let mut folder = tempdir().unwrap();
    let header = "ncols 3\nnrows 3\nxllcenter 5000\nyllcenter 0\ncellsize 200\n";
    std::fs::write(folder.path().join("level.asc"), format!("{header}{}", "5 5 5\n".repeat(3))).unwrap();
    let arguments = "fly --world level.asc --refine 1 --roughness 0 --at 5200,-200 --altitude 90 --pitch -90";
    for (count, end) in ["KILL", "HUP", "no display"].into_iter().enumerate() {
        let Some(mut desktop) = Desktop::start_in(folder, arguments) else { return };
        desktop.start_building();
        desktop.click(320, 200 + 80 * count as u32);
        match end {
            "no display" => desktop.server.0.kill().unwrap(),
            _ => {
                // Under `nohup` it ignores a hang-up, so another signal follows.
                let signals = format!("kill -s {end} {0}; kill {0} || true", desktop.program.0.id());
                succeeds(Command::new("sh").arg("-c").arg(signals));
            }
        }
        desktop.program.0.wait().unwrap();
        folder = desktop.folder;
    }
    let mut desktop = Desktop::start_in(folder, arguments).unwrap();
    desktop.xdotool("key ctrl+s");
    desktop.wait_for("Wrote everground-recipe.toml, which is this world's file");
    let terrain = Terrain::open(desktop.folder.path().join("everground-recipe.toml")).unwrap();
    assert_eq!(terrain.edits().len(), 3);
    assert_eq!(
        [5200.0, 5390.0, 5410.0].map(|x| terrain.height(x, -200.0).map(f64::round)),
        [Some(8.0), Some(5.0), None]
    );
    let names = desktop.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert!(!names.into_iter().any(|name| name.to_string_lossy().ends_with("journal")));
}

/// The site made it: level ground at 5 m, with a peak of 3 m and a pit of 2 m stamped from two maps of one name.
#[test]
fn a_download_from_the_site_opens_whole_and_is_saved_beside_it() {
    let folder = tempdir().unwrap();
    let zip = folder.path().join("land.zip");
    std::fs::write(&zip, include_bytes!("downloaded.zip")).unwrap();
    let heights = |path: &std::path::Path| {
        let terrain = Terrain::open(path).unwrap();
        [-18.0, 18.0, 199.0, 201.0, 0.0].map(|x| terrain.height(x, 0.0).map(f64::round))
    };
    assert_eq!(heights(&zip), [Some(8.0), Some(3.0), Some(5.0), None, Some(5.0)]);

    let arguments = "fly --world land.zip --at 0,0 --altitude 90 --pitch -90";
    let Some(mut desktop) = Desktop::start_in(folder, arguments) else { return };
    desktop.start_building();
    desktop.click(320, 200);
    desktop.xdotool("key ctrl+s");
    desktop.wait_for("Wrote everground-recipe.toml");
    let [peak, pit, level, outside, raised] = heights(&zip.with_file_name("everground-recipe.toml"));
    assert!(peak >= Some(8.0) && pit < level && outside.is_none() && raised == Some(8.0));
    assert_eq!(std::fs::read(&zip).unwrap(), include_bytes!("downloaded.zip"));
}

#[test]
fn a_world_with_edits_opens_on_them() {
    let recipe = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    let edit = "kind = 'paint', centre = [31000, -8000], radius = 12, material = 'snow'";
    std::fs::write(&recipe, format!("version = 3\nedit = [{{ {edit} }}]\nsurface.clouds = 0")).unwrap();
    for mode in ["fly", "drive"] {
        let Some(desktop) = Desktop::start(&format!("{mode} --world {}", recipe.path().display())) else { return };
        let [x, z, _, heading, _] = desktop.quit();
        let (east, north) = (31_000.0 - x, z + 8000.0);
        assert!((15.0..100.0).contains(&east.hypot(north)), "{mode} starts at {x}, {z}");
        assert!((east.atan2(north) - heading.to_radians()).cos() > 0.9, "{mode} faces {heading}°");
    }
}

#[test]
fn a_stage_is_played_with_key_presses_saved_raced_and_replayed() {
    // A field this small has legs of about 40 m.
    let folder = tempdir().unwrap();
    let world = folder.path().join("level.asc");
    let header = "ncols 3\nnrows 3\nxllcenter 0\nyllcenter 0\ncellsize 100\n";
    std::fs::write(&world, format!("{header}{}", "5 5 5\n".repeat(3))).unwrap();
    let scenery = folder.path().join("bare.toml");
    std::fs::write(&scenery, "version = 1").unwrap();
    let flags = format!("--world {} --scenery {}", world.display(), scenery.display());
    let Some(mut desktop) = Desktop::start(&format!("rally {flags} --stage 5 --checkpoints 1")) else { return };
    desktop.xdotool("keydown w");
    let time = desktop.wait_for("Finished in ");
    desktop.xdotool("keyup w");
    let file = desktop.wait_for(&format!("A best time of {time}, saved as "));
    desktop.xdotool("key t");
    assert!(desktop.wait_for("Stage 5: ").ends_with(&format!("The time to beat is {time}.")));

    let replay = |arguments: &str| program(desktop.folder.path(), &format!("replay {arguments}"));
    assert!(succeeds(&mut replay(&format!("{file} {flags}"))).contains(&format!("Time {time}")));
    assert!(fails(&mut replay(&file)).contains("--world"));
    let text = std::fs::read_to_string(desktop.folder.path().join(&file)).unwrap();
    let (start, end) = (text.find("splits = [").unwrap(), text.find("]\nworld").unwrap());
    let cheat = format!("{}splits = [120{}", &text[..start], &text[end..]);
    std::fs::write(folder.path().join("cheat.toml"), &cheat).unwrap();
    std::fs::write(folder.path().join("old.toml"), cheat.replace(env!("CARGO_PKG_VERSION"), "0.0.7")).unwrap();
    let [cheat, old] = ["cheat", "old"].map(|name| format!("{}/{name}.toml {flags}", folder.path().display()));
    assert!(fails(&mut replay(&cheat)).contains("the run claims 0:01.000"));
    assert!(fails(&mut replay(&old)).contains("from everground 0.0.7"));

    let mut desktop = Desktop::start(&format!("rally --ghost {old}")).unwrap();
    desktop.xdotool("key t");
    assert!(desktop.wait_for("Stage 5: ").ends_with("The time to beat is 0:01.000."));
}

#[test]
fn the_map_jumps_and_the_cruise_drives() {
    let recipe = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&recipe, "version = 1").unwrap();
    let Some(mut desktop) = Desktop::start(&format!("drive --world {} --at 0,0 --heading 0", recipe.path().display()))
    else {
        return;
    };
    // The large map is 160 pixels and 30 km across.
    desktop.xdotool(&format!("key m mousemove --window {} 200 100", desktop.window));
    (0..3).for_each(|_| _ = desktop.screenshot());
    desktop.xdotool("click 3");
    assert_eq!(desktop.wait_for("Jumped to "), "7500,0");
    desktop.xdotool("key v");
    desktop.hold("i", 15);
    let [x, z, ..] = desktop.quit();
    assert!((x - 7500.0).abs() < 20.0 && z < -5.0, "it cruised to {x}, {z}");
}
