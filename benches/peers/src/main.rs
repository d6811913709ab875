//! Runs everground beside its peers, and writes the results into docs/benchmarks.md.
//!
//! Given the names of sections, it only prints those.

mod chart;
mod embree;
mod fastnoise;
mod heights;
mod names;
mod presets;
mod race;
mod rays;
mod sizes;
#[path = "../../support/mod.rs"]
mod support;
mod table;
mod targets;
mod threads;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let sections: Vec<_> = std::env::args().skip(1).collect();
    if sections.is_empty() {
        return remake(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs"));
    }
    for section in sections {
        match section.as_str() {
            "heights" => <[_; 2]>::from(heights::measure()).iter().for_each(|table| println!("{table}")),
            "presets" => println!("{}", presets::measure()),
            "rays" => println!("{}", rays::measure()),
            "threads" => println!("{}", threads::measure()),
            "sizes" => println!("{}", sizes::measure()?),
            _ => bail!("there is no section `{section}`: choose from heights, presets, rays, threads and sizes"),
        }
    }
    Ok(())
}

fn remake(docs: &Path) -> Result<()> {
    let mut tables = Vec::new();
    let mut keep = |name: &'static str, table: &dyn ToString| {
        println!("{name}\n{}", table.to_string());
        tables.push((name, table.to_string()));
    };
    keep("machine", &machine()?);
    let (heights, stored) = heights::measure();
    keep("heights", &heights);
    keep("stored", &stored);
    let presets = presets::measure();
    keep("presets", &presets);
    let rays = rays::measure();
    keep("rays", &rays);
    keep("targets", &targets::judge(&heights, &presets, &rays, &threads::measure()));
    let sizes = sizes::measure()?;
    keep("sizes", &sizes);

    chart::draw(&sizes, &docs.join("images/sizes.svg"))?;
    let path = docs.join("benchmarks.md");
    let mut page = fs::read_to_string(&path)?;
    for (name, table) in tables {
        let mark = format!("<!-- peers: {name} -->\n");
        let start = page.find(&mark).with_context(|| format!("{} lacks {mark}", path.display()))? + mark.len();
        let length = page[start..].find("<!-- end -->").with_context(|| format!("nothing ends {mark}"))?;
        page.replace_range(start..start + length, &format!("\n{table}\n"));
    }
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
