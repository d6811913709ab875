//! Runs everground beside its peers, and writes the results into docs/benchmarks.md.
//!
//! Given the names of sections, it remakes only those. The tables that the page only sums up are printed.
//! Given a preset's, it prints that world's races.

mod batches;
mod chart;
mod edits;
mod embree;
mod extremes;
mod fastnoise;
mod heat;
mod names;
mod queries;
mod race;
mod server;
mod sizes;
#[path = "../../support/mod.rs"]
mod support;
mod table;
mod tiles;
mod worlds;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use everground::Recipe;

use self::names::{LANDFORMS, OPENING, raced_presets};

const SECTIONS: [&str; 9] =
    ["opening", "seeds", "server", "worlds", "sizes", "batches", "edits", "returns", "extremes"];

fn main() -> Result<()> {
    let mut sections: Vec<_> = std::env::args().skip(1).collect();
    if sections.is_empty() {
        sections = SECTIONS.map(String::from).into();
    }
    for section in sections {
        match section.as_str() {
            "opening" => {
                let (times, costs) = queries::measure(Recipe::preset(OPENING, 1)?, true);
                publish("machine", machine()?)?;
                publish("opening", times)?;
                publish("costs", costs)?;
            }
            "seeds" => {
                let seeds = [1, 2, 3].map(|seed| queries::measure(Recipe::preset(OPENING, seed).unwrap(), false).0);
                publish(
                    "seeds",
                    worlds::ratios_of(&[("Default", &seeds, names::EVERGROUND), ("Cache", &seeds, names::CACHED)]),
                )?;
            }
            "server" => publish("server", server::measure())?,
            "worlds" => {
                let worlds = LANDFORMS.map(|name| queries::measure(Recipe::preset(name, 1).unwrap(), false).0);
                let tiered = LANDFORMS.map(|name| queries::measure(support::common::in_two_tiers(name, 1), false).0);
                publish("ratios", worlds::ratios(&worlds, &tiered))?;
            }
            "returns" => println!("{}", worlds::never_returning()),
            "batches" => publish("batches", batches::measure())?,
            "edits" => {
                publish("growth", edits::growth())?;
                println!("{}", edits::heights());
                publish("crater", edits::one_crater())?;
                println!("{}", edits::chunks());
            }
            "extremes" => {
                println!("{}", extremes::loading());
                println!("{}", extremes::queries());
                println!("{}", extremes::slowest_controls());
            }
            "sizes" => {
                let sizes = sizes::measure()?;
                chart::draw(&sizes, &docs().join("images/sizes.svg"))?;
                println!("{sizes}");
            }
            _ => match raced_presets().into_iter().find(|preset| *preset == section) {
                Some(preset) => println!("{}", queries::measure(Recipe::preset(preset, 1)?, false).0),
                None => bail!(
                    "there is no section `{section}`: choose from {}",
                    [&SECTIONS[..], &raced_presets()].concat().join(", ")
                ),
            },
        }
    }
    Ok(())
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
    let simd = ["avx2", "sse4_2"].into_iter().find(|flag| field("flags").contains(flag)).unwrap_or("none");
    let (name, family, cores) = (field("model name"), field("cpu family"), std::thread::available_parallelism()?);
    Ok(format!("Measured on {cores} cores of: {name}, family {family}, with `{simd}`.\n"))
}
