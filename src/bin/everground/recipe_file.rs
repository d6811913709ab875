//! A recipe on the disk, which is read again when another program saves it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use everground::Recipe;

use crate::cli::worlds;
use crate::output::Destination;
use crate::{recipe_merge, stamps};

/// More than any recipe has besides its edits, and little enough to read from an endless pipe.
const HEAD_BYTES: u64 = 1 << 23;
/// A changed file is read only once it has been left alone this long, so never half written.
const POLL: Duration = Duration::from_millis(250);

/// The flags that win over a recipe's own settings.
#[derive(Clone, Copy, Default)]
pub struct Overrides {
    pub seed: Option<u64>,
    pub cell_size: Option<f64>,
}

impl Overrides {
    pub fn applied_to(self, mut recipe: Recipe) -> Recipe {
        (recipe.seed, recipe.cell_size) =
            (self.seed.unwrap_or(recipe.seed), self.cell_size.unwrap_or(recipe.cell_size));
        recipe
    }
}

pub struct RecipeFile {
    pub path: PathBuf,
    overrides: Overrides,
    /// The file's time and length when it was last read, and when it was last looked at.
    read: Option<(SystemTime, u64)>,
    seen: Option<(SystemTime, u64)>,
    looked: Instant,
    /// Whether what was last read could be used.
    pub is_shown: bool,
}

fn signature(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl RecipeFile {
    pub fn new(path: &Path, overrides: Overrides) -> Self {
        Self { path: path.into(), overrides, read: signature(path), seen: None, looked: Instant::now(), is_shown: true }
    }

    /// Where its stamps' maps are.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        let (file, mut bytes) = (std::fs::File::open(&self.path)?, Vec::new());
        let is_too_long = file.metadata()?.len() > Recipe::MAX_BYTES as u64;
        let mut reader = encoding_rs_io::DecodeReaderBytes::new(file).take(HEAD_BYTES);
        reader.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let is_meant_as_one = self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml"))
            || text
                .lines()
                .map(str::trim_start)
                .any(|line| line.starts_with("[[") || line.replace(' ', "").starts_with("version="));
        ensure!(is_meant_as_one && !bytes.contains(&0), "it is no known kind of file. A world is {}", worlds());
        ensure!(!is_too_long, "it is longer than the {} bytes that a recipe may have", Recipe::MAX_BYTES);
        if text.to_ascii_lowercase().contains("edit") {
            reader.set_limit(Recipe::MAX_BYTES as u64);
            reader.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    /// The recipe, and all the files that it was read from.
    pub fn read(&self) -> Result<(Recipe, Vec<PathBuf>)> {
        let read = || -> Result<_> {
            let mut recipe = self.overrides.applied_to(String::from_utf8_lossy(&self.bytes()?).parse()?);
            let maps = stamps::add_maps(&mut recipe, self.folder())?;
            Ok((recipe, [maps, vec![self.path.clone()]].concat()))
        };
        read().with_context(|| self.path.display().to_string())
    }

    /// Changes in the file only what differs from `recipe`.
    pub fn save(&mut self, recipe: &Recipe) -> Result<()> {
        ensure!(self.path.is_file(), "it is no longer a file");
        ensure!(self.is_shown && signature(&self.path) == self.read, "it has changes that the window does not show");
        let text = String::from_utf8(self.bytes()?).context("it is not UTF-8, so its comments would be damaged")?;
        let merged = recipe_merge::merged(&text, recipe)?;
        Destination::new(Some(&self.path), &[])?.write(|out| Ok(out.write_all(merged.as_bytes())?))?;
        (self.read, self.overrides) = (signature(&self.path), Overrides::default());
        Ok(())
    }

    pub fn has_changed(&mut self) -> bool {
        if self.looked.elapsed() < POLL {
            return false;
        }
        self.looked = Instant::now();
        let (now, before) = (signature(&self.path), self.seen);
        self.seen = now;
        now == before && std::mem::replace(&mut self.read, now) != now
    }
}
