//! Runs everground beside its peers, and writes the results into docs/benchmarks.md.
//!
//! Given the names of sections, it remakes only those. Given a preset's, it prints that world's races.

mod batches;
mod biomes;
mod chart;
mod edits;
mod embree;
mod fastnoise;
mod heat;
mod names;
mod queries;
mod race;
mod sizes;
#[path = "../../support/mod.rs"]
mod support;
mod table;
mod threads;
mod worlds;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use self::names::{LANDFORMS, raced_presets};

const SECTIONS: [&str; 7] = ["worlds", "returns", "batches", "threads", "sizes", "edits", "biomes"];

fn main() -> Result<()> {
    let mut sections: Vec<_> = std::env::args().skip(1).collect();
    if sections.is_empty() {
        sections = SECTIONS.map(String::from).into();
    }
    let presets = [&LANDFORMS[..], &["fbm"]].concat();
    for section in sections {
        match section.as_str() {
            "worlds" => measure_worlds(&presets)?,
            "returns" => publish("returns", worlds::never_returning(&presets))?,
            "batches" => publish("batches", batches::measure())?,
            "threads" => publish("threads", threads::measure())?,
            "edits" => {
                publish("growth", edits::growth())?;
                publish("edited heights", edits::heights())?;
                publish("crater", edits::one_crater())?;
                publish("remade", edits::chunks())?;
            }
            "biomes" => {
                publish("continent", queries::measure("continent").0)?;
                publish("biomes", biomes::measure())?;
            }
            "sizes" => {
                let sizes = sizes::measure()?;
                chart::draw(&sizes, &docs().join("images/sizes.svg"))?;
                publish("sizes", sizes)?;
            }
            _ => match raced_presets().into_iter().find(|preset| *preset == section) {
                Some(preset) => println!("{}", queries::measure(preset).0),
                None => bail!(
                    "there is no section `{section}`: choose from {}",
                    [&SECTIONS[..], &raced_presets()].concat().join(", ")
                ),
            },
        }
    }
    Ok(())
}

/// The landforms come first.
fn measure_worlds(presets: &[&'static str]) -> Result<()> {
    let (default, costs) = queries::measure(presets[0]);
    publish("machine", machine()?)?;
    publish("default", &default)?;
    publish("costs", costs)?;
    let mut worlds = vec![(presets[0], default)];
    worlds.extend(presets[1..].iter().map(|&preset| (preset, queries::measure(preset).0)));
    publish("worlds", worlds::times(&worlds[1..]))?;
    publish("ratios", worlds::ratios(&worlds[..LANDFORMS.len()]))
}

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs")
}

/// Prints a table, and puts it in its place in the page.
fn publish(name: &str, table: impl std::fmt::Display) -> Result<()> {
    println!("{name}\n{table}");
    let (path, mark) = (docs().join("benchmarks.md"), format!("<!-- peers: {name} -->\n"));
    let mut page = fs::read_to_string(&path)?;
    let start = page.find(&mark).with_context(|| format!("{} lacks {mark}", path.display()))? + mark.len();
    let length = page[start..].find("<!-- end -->").with_context(|| format!("nothing ends {mark}"))?;
    page.replace_range(start..start + length, &format!("\n{table}\n"));
    Ok(fs::write(path, page)?)
}

fn machine() -> Result<String> {
    let info = fs::read_to_string("/proc/cpuinfo")?;
    let field = |name: &str| {
        info.lines()
            .filter_map(|line| line.split_once(':'))
            .find(|line| line.0.trim() == name)
            .map_or("unknown", |line| line.1.trim())
    };
    let simd = ["avx512f", "avx2", "sse4_2"].into_iter().find(|flag| field("flags").contains(flag)).unwrap_or("none");
    let (name, family, cores) = (field("model name"), field("cpu family"), std::thread::available_parallelism()?);
    Ok(format!("Measured on {cores} cores of: {name}, family {family}, with `{simd}`.\n"))
}
