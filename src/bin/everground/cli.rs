//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use everground::glam::{DVec2, UVec2};
use everground::program::number::Decimal;
use everground::rally::StageKey;
use everground::viewer::{self, Mount, Viewpoint};
use everground::{ByteOrder, Encoding, MapUnit, NoData, Quality, Recipe, Terrain};

use crate::flag_values::{no_data, number, one_of, one_or_two, point, seed, size, unit};

/// Endless procedural terrain, with queries that regenerate the ground instead of storing it.
///
/// With no subcommand it drives, in a window. With no display it saves a picture instead, and with no
/// graphics adapter a map. With no arguments at all it opens on a road of the preset `mainland`.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub world: WorldOptions,
}

/// In pixels.
const LONGEST_PICTURE: u32 = 16_385;

const EXAMPLES: &str = "Examples:
  everground drive --fleet 200
  everground rally --world mainland --stage 2
  everground fly --seed 7 --at 1e11,-250
  everground shot --hour 17.3 --size 1920x1080 --output evening.png
  everground drive --world N44W072.hgt --refine 1
  everground export --world alpine --size 2049 --output alpine.r16
  everground query points.csv";

#[derive(Subcommand)]
pub enum Command {
    /// Drive a buggy through the world, in a window
    Drive(WindowOptions),
    /// Fly over the world, in a window
    Fly(WindowOptions),
    /// Race through a stage of checkpoints against the ghost of your best run, in a window
    Rally(RallyOptions),
    /// Drive a saved rally run again without a window, and print its time
    Replay {
        /// The run
        file: PathBuf,
    },
    /// Save a picture, without a window
    Shot(ShotOptions),
    /// Save a shaded relief map, without a graphics adapter
    Map(MapOptions),
    /// Print the height, normal, surface and triangle under each x,z row of a table, as CSV
    Query(QueryOptions),
    /// Save a region as a height map or a mesh, for another engine
    Export(ExportOptions),
    /// Describe the world
    Info(InfoOptions),
    /// Print the world's recipe as commented TOML, to edit and use with --world
    Recipe(RecipeOptions),
}

#[derive(Args, Clone)]
#[command(next_help_heading = "World")]
pub struct WorldOptions {
    #[arg(long, global = true, value_name = "PRESET|FILE", default_value = Recipe::PRESETS[0], help = format!("The world: {}. Repeat it to join tiles", worlds()))]
    pub world: Vec<PathBuf>,
    /// Any whole number from 0 to 2^64 - 1 [default: 1 for a preset, and a recipe file's own]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true, value_parser = seed)]
    pub seed: Option<u64>,
    /// Where, in metres east and south of the origin [default: by the newest edits, or a good place near the middle]
    #[arg(long, global = true, value_name = "X,Z", allow_hyphen_values = true, value_parser = point)]
    pub at: Option<DVec2>,
    /// Metres between vertices [default: the recipe's or the height map's own, or a guess that is printed]
    #[arg(long, global = true, value_name = "METRES|X,Z", value_parser = one_or_two)]
    pub cell_size: Option<DVec2>,
    #[command(flatten)]
    pub height_map: HeightMapOptions,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "When the world is a height map")]
pub struct HeightMapOptions {
    /// The heights of the lowest and the highest level, in metres
    #[arg(long, global = true, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = point)]
    pub heights: Option<DVec2>,
    /// The columns and rows of a RAW file that is not square
    #[arg(long, global = true, value_name = "WxH", value_parser = size(1 << 24))]
    pub raw_size: Option<UVec2>,
    /// The byte order of a RAW file [default: the smoother of the two]
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(ByteOrder::ALL, ByteOrder::name))]
    pub byte_order: Option<ByteOrder>,
    /// How a picture holds heights
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(Encoding::ALL, Encoding::name))]
    pub encoding: Option<Encoding>,
    /// The unit of its coordinates and cells: metres, feet, us-feet, degrees… [default: the file's own, or a guess that is printed]
    #[arg(long, global = true, value_name = "UNIT", value_parser = unit)]
    pub map_unit: Option<MapUnit>,
    /// The unit of its heights [default: the file's own, or else metres, or feet on a map in feet]
    #[arg(long, global = true, value_name = "UNIT", value_parser = unit)]
    pub height_unit: Option<MapUnit>,
    /// The stored value that is a hole [default: the file's own, and the usual voids]
    #[arg(long, global = true, value_name = "VALUE|none", alias = "nodata", allow_hyphen_values = true, value_parser = no_data)]
    pub no_data: Option<NoData>,
    /// Smooth it onto cells of about this size, and add detail to drive on
    #[arg(long, global = true, value_name = "METRES", value_parser = number(1e-6..=1e6))]
    pub refine: Option<f64>,
    /// How much detail --refine adds, from 0 (none) to 10 [default: 1]
    #[arg(long, global = true, requires = "refine", value_parser = number(0.0..=10.0))]
    pub roughness: Option<f64>,
    /// Take surfaces, water and trees from this preset or recipe [default: woods, and no water]
    #[arg(long, global = true, value_name = "PRESET|FILE")]
    pub scenery: Option<PathBuf>,
}

/// What `--world` takes.
pub fn worlds() -> String {
    let maps = "GeoTIFF, .hgt, .asc, .bil, .flt, .png, .bmp, .jpg, .tga, .raw, .r8, .r16, .r32, .exr";
    format!(
        "a preset ({}), a recipe (.toml), a height map ({maps}), or a folder, .zip or .gz of maps",
        Recipe::PRESETS.join(", ")
    )
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct ViewOptions {
    /// Degrees clockwise from north [default: towards the best view]
    #[arg(long, value_name = "DEGREES", value_parser = number(-360.0..=360.0))]
    pub heading: Option<f64>,
    /// Degrees up from level [default: to suit the altitude]
    #[arg(long, value_name = "DEGREES", value_parser = number(-90.0..=90.0))]
    pub pitch: Option<f64>,
    /// Metres above the ground or the water [default: to suit the world]
    #[arg(long, value_name = "METRES", value_parser = number(0.5..=15_000.0))]
    pub altitude: Option<f64>,
    /// The time of day. The sun rises at 6 and sets at 18
    #[arg(long, default_value_t = 15.5, value_parser = number(0.0..=24.0))]
    pub hour: f64,
    /// [default: to suit the adapter in a window, and high for a shot]
    #[arg(long, ignore_case = true, value_parser = one_of(Quality::ALL, Quality::name))]
    pub quality: Option<Quality>,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size(LONGEST_PICTURE))]
    pub size: UVec2,
    /// Draw the mesh's edges
    #[arg(long)]
    pub wireframe: bool,
    /// Tint each level of detail
    #[arg(long, alias = "level-colors")]
    pub level_colours: bool,
    /// Highlight the quad and the triangle under each tyre, or under a flying camera
    #[arg(long)]
    pub queries: bool,
}

#[derive(Args)]
pub struct BuggyOptions {
    /// Add this many buggies on autopilot
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=20_000))]
    pub fleet: u32,
    /// The most buggies that cruise on the roads near yours
    #[arg(long, value_name = "N", default_value_t = viewer::ViewOptions::LIGHT_TRAFFIC, value_parser = clap::value_parser!(u32).range(..=100))]
    pub traffic: u32,
    /// Where the camera is while driving: behind the buggy, on its bonnet, or circling it
    #[arg(long, ignore_case = true, default_value_t = Mount::Chase, value_parser = one_of(Mount::ALL, Mount::name))]
    pub camera: Mount,
}

impl ViewOptions {
    pub fn with(&self, &BuggyOptions { fleet, traffic, camera }: &BuggyOptions) -> viewer::ViewOptions {
        let &Self { heading, pitch, altitude, hour, wireframe, level_colours, queries, .. } = self;
        viewer::ViewOptions {
            heading,
            pitch,
            altitude,
            hour,
            wireframe,
            level_colours,
            queries,
            fleet,
            traffic,
            camera,
        }
    }
}

/// The flags that lead back to a view.
pub fn flags_for(view: &Viewpoint, terrain: &Terrain) -> String {
    let x = view.position.x;
    let z = view.position.z;
    let altitude = view.altitude(terrain);
    let (heading, pitch) = (view.heading.to_degrees().rem_euclid(360.0), view.pitch.to_degrees());
    format!("--at {x:.1},{z:.1} --altitude {altitude:.1} --heading {heading:.1} --pitch {pitch:.1}")
}

/// A message of the library, with each of its options as the flag that sets it.
pub fn with_flags(note: &everground::Note) -> String {
    note.worded(|option| format!("--{}", option.replace('_', "-")))
}

#[derive(Parser)]
pub struct WindowOptions {
    #[command(flatten)]
    pub view: ViewOptions,
    #[command(flatten)]
    pub buggy: BuggyOptions,
}

#[derive(Parser)]
pub struct RallyOptions {
    /// Any whole number. With the world, and --at if you give it, it decides the stage
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true, value_parser = seed)]
    pub stage: u64,
    /// How many there are, each about 380 m after the last
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=i64::from(StageKey::MAX_CHECKPOINTS)))]
    pub checkpoints: u32,
    /// Race a saved run, in its own world and stage [default: your best in this folder]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["stage", "checkpoints"])]
    pub ghost: Option<PathBuf>,
    #[command(flatten)]
    pub window: WindowOptions,
}

impl RallyOptions {
    pub fn key(&self, near: Option<DVec2>) -> StageKey {
        StageKey { seed: self.stage, checkpoints: self.checkpoints, near }
    }
}

#[derive(Parser)]
pub struct ShotOptions {
    #[command(flatten)]
    pub view: ViewOptions,
    /// Show the buggy, after the autopilot has driven it along the road or the heading for this long
    #[arg(long, value_name = "SECONDS", value_parser = number(0.0..=3600.0))]
    pub drive: Option<f64>,
    #[command(flatten)]
    pub buggy: BuggyOptions,
    /// The PNG file to write [default: a new everground-shot.png]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Parser)]
#[command(allow_negative_numbers = true)]
pub struct MapOptions {
    /// Metres from the map's left edge to its right [default: 24000, nine tiles of a course, or all of a finite world]
    #[arg(long, value_name = "METRES", value_parser = number(0.01..=1e9))]
    pub width: Option<f64>,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1200x1200", value_parser = size(LONGEST_PICTURE))]
    pub size: UVec2,
    /// The PNG file to write [default: a new everground-map.png]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct QueryOptions {
    /// A table of x and z, with any usual separator [default: --at, or else standard input]
    #[arg(value_name = "FILE")]
    pub input: Option<PathBuf>,
    #[command(flatten)]
    pub table: TableOptions,
    /// The CSV file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Parser)]
pub struct TableOptions {
    /// The column of x: its name, or its number from 1 [default: told from the header]
    #[arg(long, value_name = "NAME|N")]
    pub x_column: Option<String>,
    /// The column of z, which runs south [default: told from the header]
    #[arg(long, value_name = "NAME|N")]
    pub z_column: Option<String>,
    /// In place of z, a column that runs north, such as a map's Y
    #[arg(long, value_name = "NAME|N", conflicts_with = "z_column")]
    pub north_column: Option<String>,
    /// Carry the other columns through, in front of the answers
    #[arg(long)]
    pub keep_columns: bool,
    /// The unit of x and z: metres, feet, us-feet, kilometres… [default: the header's, or else metres]
    #[arg(long, value_parser = unit)]
    pub unit: Option<MapUnit>,
    /// The table's decimal mark [default: told from its numbers]
    #[arg(long, ignore_case = true, value_parser = one_of(&[Decimal::Point, Decimal::Comma], |mark| ["point", "comma"][mark as usize]))]
    pub decimal: Option<Decimal>,
}

#[derive(Args)]
pub struct ExportOptions {
    /// The file to write: .png, .r16, .raw, .r32, .exr, .tif, .asc, .npy, .glb, .obj, or .xml for MuJoCo
    #[arg(long, short, value_name = "FILE")]
    pub output: PathBuf,
    /// The format for --output -, which is standard output
    #[arg(long, value_name = "EXTENSION")]
    pub format: Option<String>,
    /// Put the north-west sample at (0, 0), where an engine's f32 is finest
    #[arg(long)]
    pub at_origin: bool,
    /// Turn a mesh or a .npy so that Z is up and Y north, as robotics has it
    #[arg(long)]
    pub z_up: bool,
    /// Give a .glb the colours of the ground
    #[arg(long, alias = "colors")]
    pub colours: bool,
    /// Also write each material's share, to NAME.splat0.png and NAME.splat1.png
    #[arg(long, conflicts_with = "format")]
    pub splat_maps: bool,
    /// Also list the trees, bushes and boulders, in NAME.props.csv
    #[arg(long, conflicts_with = "format")]
    pub props: bool,
    /// Samples along x and z, centred on --at [default: 1025, or all of a height map]
    #[arg(long, value_name = "N|WxH", value_parser = size(1 << 24))]
    pub size: Option<UVec2>,
    /// Take every Nth vertex
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub step: u32,
    /// Split it into files of N × N samples that share their edges
    #[arg(long, value_name = "N")]
    pub tile: Option<u32>,
    /// Make the tiles share no edge, as Unreal needs. --size must be a multiple of --tile
    #[arg(long, requires = "tile")]
    pub no_overlap: bool,
    /// The heights of 16-bit levels 0 and 65535, in metres [default: the region's own]
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = point)]
    pub export_heights: Option<DVec2>,
}

#[derive(Args)]
pub struct InfoOptions {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct RecipeOptions {
    /// A new file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}
