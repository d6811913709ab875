//! Figures by row and column, and their Markdown.

use std::collections::HashMap;
use std::fmt;

pub const NANOSECONDS: [&str; 4] = ["ns", "µs", "ms", "s"];
pub const BYTES: [&str; 4] = ["B", "kB", "MB", "GB"];

#[derive(Default)]
pub struct Table {
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// For a row and a column: the figure, and how it is written.
    cells: HashMap<(String, String), (f64, String)>,
}

impl Table {
    pub fn set(&mut self, row: &str, column: &str, figure: f64) {
        self.set_as(row, column, figure, rounded(figure));
    }

    pub fn set_as(&mut self, row: &str, column: &str, figure: f64, text: String) {
        for (names, name) in [(&mut self.rows, row), (&mut self.columns, column)] {
            if !names.iter().any(|known| known == name) {
                names.push(name.into());
            }
        }
        self.cells.insert((row.into(), column.into()), (figure, text));
    }

    pub fn set_count(&mut self, row: &str, column: &str, count: usize) {
        self.set_as(row, column, count as f64, count.to_string());
    }

    /// Fills a column with the times of a race, and marks the winner.
    pub fn set_times(&mut self, column: &str, times: &[(&str, f64)]) {
        let best = times.iter().map(|entry| entry.1).fold(f64::INFINITY, f64::min);
        for &(row, time) in times {
            let mark = if time == best { "**" } else { "" };
            self.set_as(row, column, time, format!("{mark}{}{mark}", rounded(time)));
        }
    }

    pub fn find(&self, row: &str, column: &str) -> Option<f64> {
        self.cell(row, column).map(|cell| cell.0)
    }

    fn cell(&self, row: &str, column: &str) -> Option<&(f64, String)> {
        self.cells.get(&(row.into(), column.into()))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| | {} |\n|---|{}", self.columns.join(" | "), "--:|".repeat(self.columns.len()))?;
        for row in &self.rows {
            let texts: Vec<_> =
                self.columns.iter().map(|column| self.cell(row, column).map_or("", |cell| &cell.1)).collect();
            writeln!(f, "| {row} | {} |", texts.join(" | "))?;
        }
        Ok(())
    }
}

/// Up to three significant digits, with a comma between thousands.
pub fn rounded(figure: f64) -> String {
    if figure < 0.0995 {
        return format!("{figure:.3}");
    }
    if figure < 99.95 {
        return format!("{figure:.*}", if figure < 9.995 { 2 } else { 1 });
    }
    let unit = 10_f64.powf(figure.log10().floor() - 2.0);
    match ((figure / unit).round() * unit) as u64 {
        whole @ ..1000 => whole.to_string(),
        whole => format!("{},{:03}", whole / 1000, whole % 1000),
    }
}

/// A figure in the largest of `units`, each a thousand times the last, that it has one of.
pub fn in_units(figure: f64, units: &[&str]) -> String {
    let step = ((figure.log10() / 3.0) as usize).min(units.len() - 1);
    format!("{} {}", rounded(figure / 1000_f64.powi(step as i32)), units[step])
}
