//! Heights as 16-bit levels: height = low + level / 65,535 × (high − low).

use super::bands::Survey;
use crate::error::Error;

const TOP: f64 = u16::MAX as f64;

#[derive(Clone, Copy)]
pub(super) struct Levels {
    /// The height of level 0, in metres.
    pub low: f64,
    /// The height of level 65,535, in metres.
    pub high: f64,
    /// Whether level 0 is kept for holes.
    holes: bool,
}

impl Levels {
    pub fn check([low, high]: [f64; 2]) -> Result<(), Error> {
        if low < high && (high - low).is_finite() {
            return Ok(());
        }
        Err(Error::out_of_range("the height range", [low, high], "finite, with the lower height first"))
    }

    /// The `given` range if it clips nothing, and by default the tightest.
    pub fn fit(survey: Survey, given: Option<[f64; 2]>) -> Result<Self, Error> {
        let holes = survey.holes;
        let [lowest, highest] = survey.range().unwrap_or_default().map(f64::from);
        let first_level = f64::from(u8::from(holes));
        let low_under = |high: f64| lowest - first_level * (high - lowest) / (TOP - 1.0);
        let Some([low, high]) = given else {
            // Flat ground still needs a range to divide by.
            let high = if highest > lowest { highest } else { lowest + 1.0 };
            return Ok(Self { low: low_under(high), high, holes });
        };
        let levels = Self { low, high, holes };
        let fits = |height: f64| (first_level..=TOP).contains(&levels.unrounded(height).round());
        if survey.range().is_none() || fits(lowest) && fits(highest) {
            return Ok(levels);
        }
        // Rounded outwards to centimetres, so that the numbers work when they are typed in.
        let top = (highest * 100.0).ceil() / 100.0;
        let bottom = (low_under(top.max(high)) * 100.0).floor() / 100.0;
        let reason = if holes { ", with the lowest level kept for holes" } else { "" };
        let allowed = format!("wide enough for the region, which needs {bottom},{top}{reason}");
        Err(Error::out_of_range("the height range", [low, high], allowed))
    }

    pub fn hole(self) -> Option<u16> {
        self.holes.then_some(0)
    }

    /// Metres between levels.
    pub fn step(self) -> f64 {
        (self.high - self.low) / TOP
    }

    /// The nearest level. The cast turns a hole's NaN into 0.
    pub fn of(self, height: f32) -> u16 {
        (self.unrounded(height.into()) + 0.5) as u16
    }

    fn unrounded(self, height: f64) -> f64 {
        (height - self.low) / self.step()
    }
}
