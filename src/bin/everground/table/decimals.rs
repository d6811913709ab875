//! Whether 1.234 and 1,234 have a decimal mark or a thousands mark.

use everground::program::number::Decimal;

const ASK: &str = "say --decimal point or --decimal comma";

pub struct Decimals {
    /// Given by the user.
    chosen: Option<Decimal>,
    separator: u8,
    /// For the point and the comma: whether a number has shown that it is the decimal mark.
    seen: [bool; 2],
    /// The mark that an unclear number has been read with.
    relied_on: Option<Decimal>,
}

/// A number's readings with a decimal point, and with a decimal comma.
fn readings(cell: &str) -> [Option<f64>; 2] {
    [Decimal::Point.parse(cell), Decimal::Comma.parse(cell)]
}

impl Decimals {
    pub fn new(chosen: Option<Decimal>, separator: u8) -> Self {
        Self { chosen, separator, seen: [false; 2], relied_on: None }
    }

    /// Takes note of a cell that has only one reading. It is an error if an earlier one was misread.
    pub fn learn(&mut self, cell: &str) -> Result<(), String> {
        let decimal = match readings(cell) {
            [Some(_), None] => Decimal::Point,
            [None, Some(_)] => Decimal::Comma,
            _ => return Ok(()),
        };
        self.seen[decimal as usize] = true;
        match self.relied_on.is_some_and(|mark| mark != decimal) {
            true => Err(format!("whose decimal mark is not the one that earlier rows were read with; {ASK}")),
            false => Ok(()),
        }
    }

    /// `None` if later rows may yet tell. `is_last_chance` says that none will.
    pub fn read(&mut self, cell: &str, is_last_chance: bool) -> Result<Option<f64>, String> {
        if let Some(decimal) = self.chosen {
            return decimal.parse(cell).map(Some).ok_or_else(|| "which is not a number with that --decimal".into());
        }
        let numbers = match readings(cell) {
            [None, None] => return Err("which is not a number".into()),
            [Some(point), Some(comma)] if point.to_bits() != comma.to_bits() => [point, comma],
            [point, comma] => return Ok(point.or(comma)),
        };
        let decimal = match (self.seen, self.separator, cell.contains(',')) {
            ([true, false], ..) => Decimal::Point,
            ([false, true], ..) => Decimal::Comma,
            // Programs with decimal commas write semicolons or tabs.
            ([false, false], b',' | b' ', false) => Decimal::Point,
            ([false, false], ..) if !is_last_chance => return Ok(None),
            ([false, false], b';', true) if self.relied_on != Some(Decimal::Point) => Decimal::Comma,
            _ => return Err(format!("which could have a decimal mark or a thousands mark; {ASK}")),
        };
        self.relied_on = Some(decimal);
        Ok(Some(numbers[decimal as usize]))
    }
}
