//! Reads (x, z) points from a table as people save it, a line at a time.

use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use everground::glam::DVec2;

/// Commas come late, because they may be decimal marks. A space stands for any run of blanks.
const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_TITLE_LINES: usize = 100;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

#[derive(Clone, Copy)]
struct Columns {
    separator: char,
    x: usize,
    z: usize,
    count: usize,
}

pub struct Table<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    line_number: u64,
    after_carriage_return: bool,
    columns: Option<Columns>,
    /// The lines before the header or the first row.
    titles: Vec<(u64, String)>,
    /// Given by the user, and else learnt from the numbers so far.
    chosen: Option<Decimal>,
    seen: Option<Decimal>,
}

impl<R: Read> Table<R> {
    pub fn new(input: R, decimal: Option<Decimal>) -> Self {
        let (input, line, titles) = (BufReader::with_capacity(1 << 16, input), Vec::new(), Vec::new());
        Self {
            input,
            line,
            line_number: 0,
            after_carriage_return: false,
            columns: None,
            titles,
            chosen: decimal,
            seen: None,
        }
    }

    /// Whether the next point may have to be waited for.
    pub fn is_drained(&self) -> bool {
        self.input.buffer().trim_ascii().is_empty()
    }

    pub fn next_point(&mut self) -> Result<Option<DVec2>> {
        while self.read_line()? {
            let (line, number) = (String::from_utf8_lossy(&self.line).into_owned(), self.line_number);
            if let Some(point) =
                self.interpret(line.trim_start_matches('\u{feff}')).with_context(|| format!("line {number}"))?
            {
                self.check_titles()?;
                return Ok(Some(point));
            }
        }
        match self.titles.first() {
            Some((number, line)) => bail!("line {number}: expected two numbers, x and z, but found `{line:.60}`"),
            None => Ok(None),
        }
    }

    /// Lines end with LF, CRLF or CR, but not inside a quoted cell.
    fn read_line(&mut self) -> Result<bool> {
        self.line.clear();
        self.line_number += 1;
        let (mut quoted, mut just_closed) = (false, false);
        while let Some(&byte) = self.input.fill_buf()?.first() {
            self.input.consume(1);
            let rest_of_crlf = std::mem::replace(&mut self.after_carriage_return, byte == b'\r') && byte == b'\n';
            let at_cell_start = self.line.last().is_none_or(|&last| SEPARATORS.contains(&last.into()));
            match byte {
                _ if rest_of_crlf => continue,
                b'\n' | b'\r' if !quoted => return Ok(true),
                b'\n' | b'\r' => self.line_number += 1,
                b'"' if quoted || just_closed || at_cell_start => quoted = !quoted,
                _ => {}
            }
            just_closed = byte == b'"' && !quoted;
            self.line.push(byte);
            ensure!(
                self.line.len() < MAX_LINE_BYTES,
                "line {} is over 1 MB long, so this is not a table",
                self.line_number
            );
        }
        ensure!(!quoted, "the table ends inside a quoted cell: `{:.40}`", String::from_utf8_lossy(&self.line));
        Ok(!self.line.is_empty())
    }

    fn interpret(&mut self, line: &str) -> Result<Option<DVec2>> {
        if line.chars().all(|c| c.is_whitespace() || SEPARATORS.contains(&c) || matches!(c, '"' | '`' | '\u{1a}')) {
            return Ok(None);
        }
        // A spreadsheet's #N/A or #DIV/0! is a bad cell, and must not pass for a comment.
        let is_fault = |rest: &str| {
            ["N/A", "DIV/", "VALUE", "REF", "NUM", "NAME", "NULL", "##"].iter().any(|fault| rest.starts_with(fault))
        };
        let is_comment =
            line.trim_start().strip_prefix('#').is_some_and(|rest| self.columns.is_none() || !is_fault(rest));
        if let Some(columns) = self.columns.filter(|_| !is_comment) {
            return match self.row(line, columns) {
                // Tables that were joined end to end repeat their header.
                Err(error) => header(line).map(|columns| self.columns = Some(columns)).map(|()| None).ok_or(error),
                point => point.map(Some),
            };
        }
        if let Some(columns) = header(line).filter(|_| self.columns.is_none()) {
            (self.columns, self.titles) = (Some(columns), Vec::new());
        } else if is_comment {
            return Ok(None);
        } else if let Some(columns) = bare_columns(line)? {
            self.columns = Some(columns);
            return self.row(line, columns).map(Some);
        } else {
            ensure!(
                self.titles.len() < MAX_TITLE_LINES,
                "there is still no header with x and z, and no row of two numbers"
            );
            self.titles.push((self.line_number, line.into()));
        }
        Ok(None)
    }

    /// A broken first row must not pass for a title.
    fn check_titles(&mut self) -> Result<()> {
        let separator = self.columns.map_or(',', |columns| columns.separator);
        let looks_like_a_row = |line: &str| split(line, separator).iter().take(2).any(|cell| is_number(cell));
        match std::mem::take(&mut self.titles).into_iter().find(|(_, line)| looks_like_a_row(line)) {
            Some((number, line)) => {
                bail!("line {number}: `{line:.60}` is not two numbers; if it is a title, start it with #")
            }
            None => Ok(()),
        }
    }

    fn row(&mut self, line: &str, Columns { separator, x, z, count }: Columns) -> Result<DVec2> {
        let cells = split(line, separator);
        // With a decimal comma split in two, every cell after it would be one place late.
        let spills = cells.iter().skip(count).any(|cell| is_number(cell));
        ensure!(
            !spills,
            "`{line:.60}` has more than {count} cells; decimal commas need quotes, or semicolons between cells"
        );
        let mut coordinate = |column: usize, name: &str| match cells.get(column).filter(|cell| !cell.is_empty()) {
            Some(cell) => self.number(cell, separator).map_err(|cause| anyhow!("{name} is `{cell:.40}`, {cause}")),
            None => bail!("{name} is missing from `{line:.60}`"),
        };
        Ok(DVec2::new(coordinate(x, "x")?, coordinate(z, "z")?))
    }

    fn number(&mut self, cell: &str, separator: char) -> Result<f64, &'static str> {
        let readings = [Decimal::Point, Decimal::Comma].map(|decimal| parse(cell, decimal));
        match (self.chosen, readings) {
            (Some(decimal), _) => readings[decimal as usize].ok_or("which is not a number with that --decimal"),
            (_, [None, None]) => Err("which is not a number"),
            (_, [Some(point), Some(comma)]) if point.to_bits() == comma.to_bits() => Ok(point),
            // 1.234 or 1,234. Semicolons are what spreadsheets with decimal commas write.
            (_, [Some(point), Some(comma)]) => match (cell.contains(','), self.seen) {
                (false, None | Some(Decimal::Point)) => Ok(point),
                (true, Some(Decimal::Comma)) => Ok(comma),
                (true, None) if separator == ';' => Ok(comma),
                _ => Err("which could have a decimal mark or a thousands mark; say --decimal point or --decimal comma"),
            },
            (_, [Some(number), _] | [_, Some(number)]) => {
                self.seen = Some(if readings[0].is_some() { Decimal::Point } else { Decimal::Comma });
                Ok(number)
            }
        }
    }
}

fn split(line: &str, separator: char) -> Vec<&str> {
    // A quote opens only at the start of a cell, or to go on after a doubled one.
    let (mut quoted, mut may_open) = (false, true);
    let cells = line.split(|c: char| {
        let is_quote = c == '"' && (quoted || may_open);
        quoted ^= is_quote;
        let ends_cell = !quoted && (c == separator || (separator == ' ' && c == '\t'));
        may_open = is_quote || ends_cell || (may_open && c == ' ');
        ends_cell
    });
    cells.map(|cell| cell.trim().trim_matches('"').trim()).filter(|cell| separator != ' ' || !cell.is_empty()).collect()
}

/// A number with this decimal mark, and thousands marks only between groups of three digits.
fn parse(cell: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    if let Some(plain) = cell.parse().ok().filter(|_| !cell.contains(other)) {
        return Some(plain);
    }
    let cell = cell.trim_start_matches('\'').replace('−', "-");
    let (whole, fraction) = cell.split_once(mark).unwrap_or((&cell, "0"));
    let groups: Vec<_> = whole.split([other, ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    let leading = groups[0].trim_start_matches(['-', '+']);
    let grouped = (1..=3).contains(&leading.len())
        && !leading.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let has_digits = cell.contains(|c: char| c.is_ascii_digit());
    (has_digits && (groups.len() == 1 || grouped)).then(|| format!("{}.{fraction}", groups.concat()).parse().ok())?
}

fn is_number(cell: &str) -> bool {
    !cell.is_empty() && parse(cell, Decimal::Point).or(parse(cell, Decimal::Comma)).is_some()
}

/// Columns by name. A map's `y` stands in for `z` where there is no `z`.
fn header(line: &str) -> Option<Columns> {
    SEPARATORS.into_iter().find_map(|separator| {
        let name = |cell: &&str| cell.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let names: Vec<_> = split(line.trim_start_matches(['#', ' ']), separator).iter().map(name).collect();
        let find = |axis: &str| {
            let is_unit =
                |rest: &str| matches!(rest.trim_start_matches([' ', '_', '(', '[']), "" | "m" | "metres" | "meters");
            names.iter().position(|name| name.strip_prefix(axis).is_some_and(is_unit))
        };
        // A title such as "points in x and z" is not a header.
        let prose = separator == ' ' && names.iter().any(|name| matches!(name.as_str(), "and" | "m"));
        Some(Columns { separator, x: find("x")?, z: find("z").or(find("y"))?, count: names.len() }).filter(|_| !prose)
    })
}

/// The columns of a table with no header, if this line is its first row.
fn bare_columns(line: &str) -> Result<Option<Columns>> {
    for separator in SEPARATORS {
        let cells = split(line, separator);
        if cells.len() >= 2 && is_number(cells[0]) && is_number(cells[1]) {
            ensure!(
                !cells[2..].iter().any(|cell| is_number(cell)),
                "`{line:.60}` has over two numbers; add a header that names x and z"
            );
            return Ok(Some(Columns { separator, x: 0, z: 1, count: cells.len() }));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn read(text: &[u8]) -> Result<Vec<[f64; 2]>, String> {
        let mut table = Table::new(text, None);
        let points = std::iter::from_fn(|| table.next_point().transpose());
        points.map(|point| point.map(Into::into).map_err(|error| format!("{error:#}"))).collect()
    }

    const TABLES: &[&str] = &[
        "1.5,-2\n3000.25,4",
        "\u{feff}Survey of 2024\r\n\r\nX (m);Z (m)\r\n1,5;-2\r\n;\r\n3.000,25;4\r\n",
        "id,z,note,x\n7,-2,\"a, \"\"b\"\"\nc\",1.5\n8,4,6\" pipe,\"3,000.25\"\n",
        "# x y z\n  1,5 99   −2\r3000,25\t99 4e0",
        "Points in x and z\n1.5\t-2\t\n3 000.25\t+4\t\n",
        "x|y\n1.5|-2\nx|y\n3000.25|4",
    ];

    #[test]
    fn tables_as_people_save_them_give_the_same_points() {
        for table in TABLES {
            assert_eq!(read(table.as_bytes()), Ok(vec![[1.5, -2.0], [3000.25, 4.0]]), "{table}");
        }
    }

    #[test]
    fn a_bad_or_unclear_row_is_named_by_its_line() {
        for (table, cause) in [
            ("x,z\r\n1,2\r\n\r\n3,four", "line 4: z is `four`"),
            ("1,2\n3", "line 2: z is missing"),
            ("1.5,oops\n3,4", "line 1: `1.5,oops` is not two numbers"),
            ("1,5,2,5", "add a header"),
            ("x,z\n1,5,2,5", "line 2: `1,5,2,5` has more than 2 cells"),
            ("x\tz\n1,234\t5", "--decimal"),
            ("x,z\n-,-", "line 2: x is `-`"),
            ("x,z\n#N/A,3", "line 2: x is `#N/A`"),
            ("hello", "line 1: expected two numbers"),
        ] {
            let error = read(table.as_bytes()).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn mangled_tables_give_points_or_say_where_they_are_wrong() {
        let mut random = rand::rngs::SmallRng::seed_from_u64(1);
        for table in TABLES.iter().cycle().take(60_000) {
            let mut bytes = table.as_bytes().to_vec();
            for _ in 0..random.gen_range(1..5) {
                let [from, to] = [0; 2].map(|_| random.gen_range(0..bytes.len()));
                bytes[to] = if random.gen_bool(0.8) { bytes[from] } else { random.r#gen() };
            }
            assert!(read(&bytes).err().is_none_or(|error| error.contains("line") || error.contains("quoted")));
        }
    }
}
