//! A recipe as commented TOML that reads back equal.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use super::{Recipe, VERSION};
use crate::settings::{Settings, seed_text};

/// Comments start in this column where the setting leaves room.
const COMMENT_COLUMN: usize = 26;

impl Display for Recipe {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# An everground recipe. Layers apply in order; a key that is left out has its default.")?;
        writeln!(f, "version = {VERSION}")?;
        let seed = format!("seed = {}", seed_text(self.seed));
        write_line(f, &seed, "Each seed gives an unrelated world of the same kind.")?;
        write_line(f, &format!("cell_size = {:?}", self.cell_size), "The distance between vertices, in metres.")?;
        if let Some(cells) = self.lattice {
            write_line(
                f,
                &format!("lattice = {cells}"),
                "Two tiers: the cells between the coarse one's control points.",
            )?;
        }

        if let Some(map) = &self.height_map {
            write!(f, "\n[height_map]\n{map}")?;
        }
        let Recipe { layers, scatter, .. } = self.pinned_settings();
        write_tables(f, "[[climate]]", &self.climates)?;
        write_tables(f, "[[biome]]", &self.biomes)?;
        write_tables(f, "[rivers]", self.rivers.as_slice())?;
        write_tables(f, "[drainage]", self.drainage.as_slice())?;
        self.regions.iter().try_for_each(|region| write!(f, "\n[[region]]\n{region}"))?;
        write_tables(f, "[roads]", self.roads.as_slice())?;
        write_tables(f, "[bridges]", self.bridges.as_slice())?;
        write_tables(f, "[[village]]", &self.villages)?;
        let mut explained = HashSet::new();
        for layer in &layers {
            writeln!(f, "\n[[layer]]")?;
            write_line(f, &format!("kind = {:?}", layer.kind()), layer.doc())?;
            write_settings(f, layer.clone(), explained.insert(layer.kind()))?;
        }
        write_tables(f, "[surface]", std::slice::from_ref(&self.surface))?;
        write_tables(f, "[[material]]", &self.materials)?;
        write_tables(f, "[[scatter]]", &scatter)?;
        for edit in &self.edits {
            writeln!(f, "\n[[edit]]")?;
            edit.keys().iter().try_for_each(|(name, value)| writeln!(f, "{name} = {value}"))?;
        }
        Ok(())
    }
}

/// Only the first has comments.
fn write_tables(f: &mut Formatter<'_>, header: &str, tables: &[impl Settings + Clone]) -> fmt::Result {
    tables.iter().enumerate().try_for_each(|(index, table)| {
        writeln!(f, "\n{header}")?;
        write_settings(f, table.clone(), index == 0)
    })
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
