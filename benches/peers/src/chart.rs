//! The chart of time against the size of the world.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::names::EVERGROUND;
use crate::table::{Table, rounded};

/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 158, 115),
    RGBColor(0, 110, 80),
    RGBColor(0, 0, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(213, 94, 0),
];
const FONT: &str = "sans-serif";

pub fn draw(sizes: &Table, path: &Path) -> Result<()> {
    let area = SVGBackend::new(path, (900, 520)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption("The height under a scattered point", (FONT, 24))
        .margin(14)
        .margin_right(190)
        .x_label_area_size(50)
        .y_label_area_size(70)
        .build_cartesian_2d(0..sizes.columns.len() - 1, (1.0..10_000.0).log_scale())?;
    chart
        .configure_mesh()
        .x_labels(sizes.columns.len())
        .x_label_formatter(&|&column| sizes.columns[column].clone())
        .y_label_formatter(&|&time| if time < 1000.0 { format!("{time}") } else { rounded(time) })
        .x_desc("Vertices. A line ends where its peer runs out of memory.")
        .y_desc("Nanoseconds per query")
        .label_style((FONT, 17))
        .light_line_style(RGBColor(244, 244, 244))
        .bold_line_style(RGBColor(215, 215, 215))
        .draw()?;
    let mut labels = Vec::new();
    for (row, colour) in sizes.rows.iter().zip(COLOURS) {
        let points: Vec<_> = sizes.columns.iter().map_while(|column| sizes.find(row, column)).enumerate().collect();
        let width = if row.starts_with(EVERGROUND) { 4 } else { 2 };
        chart.draw_series(LineSeries::new(points.clone(), colour.filled().stroke_width(width)).point_size(3))?;
        labels.push((chart.backend_coord(&points[points.len() - 1]), row, colour));
    }
    // Where lines end close together, each label goes under the last.
    labels.sort_by_key(|label| label.0);
    let mut last = (0, 0);
    for ((x, y), row, colour) in labels {
        last = (x, if x == last.0 { y.max(last.1 + 18) } else { y });
        let style = (FONT, 18).into_font().color(&colour).pos(Pos::new(HPos::Left, VPos::Center));
        area.draw_text(&row.replace('`', ""), &style, (x + 9, last.1))?;
    }
    Ok(area.present()?)
}
