//! A recipe on the disk, which is read again when it is saved.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use everground::Recipe;

use crate::cli::worlds;

/// A changed file is read only once it has been left alone this long, so never half written.
const POLL: Duration = Duration::from_millis(250);

pub struct RecipeFile {
    pub path: PathBuf,
    /// It wins over the recipe's own.
    seed: Option<u64>,
    /// The file's time and length when it was last read, and when it was last looked at.
    read: Option<(SystemTime, u64)>,
    seen: Option<(SystemTime, u64)>,
    looked: Instant,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl RecipeFile {
    pub fn new(path: &Path, seed: Option<u64>) -> Self {
        Self { path: path.into(), seed, read: stamp(path), seen: None, looked: Instant::now() }
    }

    pub fn read(&self) -> Result<Recipe> {
        let read = || -> Result<Recipe> {
            let (file, mut bytes) = (std::fs::File::open(&self.path)?, Vec::new());
            // More than any recipe may have, and little enough to read from an endless pipe.
            encoding_rs_io::DecodeReaderBytes::new(file).take(1 << 23).read_to_end(&mut bytes)?;
            let text = String::from_utf8_lossy(&bytes);
            let is_meant_as_one = self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml"))
                || text
                    .lines()
                    .map(str::trim_start)
                    .any(|line| line.starts_with("[[") || line.replace(' ', "").starts_with("version="));
            ensure!(is_meant_as_one && !bytes.contains(&0), "it is no known kind of file. A world is {}", worlds());
            Ok(text.parse()?)
        };
        let mut recipe = read().with_context(|| self.path.display().to_string())?;
        recipe.seed = self.seed.unwrap_or(recipe.seed);
        Ok(recipe)
    }

    pub fn has_changed(&mut self) -> bool {
        if self.looked.elapsed() < POLL {
            return false;
        }
        self.looked = Instant::now();
        let (now, before) = (stamp(&self.path), self.seen);
        self.seen = now;
        now == before && std::mem::replace(&mut self.read, now) != now
    }
}
