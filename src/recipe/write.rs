//! A recipe as commented TOML that reads back equal.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use super::{Recipe, VERSION};
use crate::settings::Settings;

/// Comments start in this column where the setting leaves room.
const COMMENT_COLUMN: usize = 26;

impl Display for Recipe {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# An everground recipe. Layers apply in order; a key that is left out has its default.")?;
        writeln!(f, "version = {}", if self.edits.is_empty() { 1 } else { VERSION })?;
        // TOML's integers are signed.
        let quote = if i64::try_from(self.seed).is_ok() { "" } else { "\"" };
        let seed = format!("seed = {quote}{}{quote}", self.seed);
        write_line(f, &seed, "Each seed gives an unrelated world of the same kind.")?;
        write_line(f, &format!("cell_size = {:?}", self.cell_size), "The distance between vertices, in metres.")?;

        let mut explained = HashSet::new();
        for layer in &self.layers {
            writeln!(f, "\n[[layer]]")?;
            write_line(f, &format!("kind = {:?}", layer.kind()), layer.doc())?;
            write_settings(f, layer.clone(), explained.insert(layer.kind()))?;
        }
        writeln!(f, "\n[surface]")?;
        write_settings(f, self.surface.clone(), true)?;
        for (index, rule) in self.scatter.iter().enumerate() {
            writeln!(f, "\n[[scatter]]")?;
            write_settings(f, rule.clone(), index == 0)?;
        }
        for edit in &self.edits {
            writeln!(f, "\n[[edit]]")?;
            edit.keys().iter().try_for_each(|(name, value)| writeln!(f, "{name} = {value}"))?;
        }
        Ok(())
    }
}

fn write_line(f: &mut Formatter<'_>, setting: &str, comment: &str) -> fmt::Result {
    writeln!(f, "{setting:COMMENT_COLUMN$} # {comment}")
}

fn write_settings(f: &mut Formatter<'_>, mut settings: impl Settings, explain: bool) -> fmt::Result {
    for field in settings.fields() {
        let Some(value) = field.value.text() else { continue };
        let setting = format!("{} = {value}", field.about.name);
        if explain {
            write_line(f, &setting, field.about.doc)?;
        } else {
            writeln!(f, "{setting}")?;
        }
    }
    Ok(())
}
