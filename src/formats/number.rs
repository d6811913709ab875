//! Numbers as people and their programs write them. Every reader of text uses this.

/// The mark before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    /// A number with this mark, and with thousands marks only between groups of three digits.
    pub fn parse(self, text: &str) -> Option<f64> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        if let Some(plain) = text.parse().ok().filter(|_| !text.contains(other)) {
            return Some(plain);
        }
        // A spreadsheet's apostrophe keeps a number as text.
        let text = text.trim_start_matches('\'').replace('−', "-");
        let (whole, fraction) = text.split_once(mark).unwrap_or((&text, "0"));
        let groups: Vec<_> = whole.split([other, ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
        let leading = groups[0].trim_start_matches(['-', '+']);
        let grouped = (1..=3).contains(&leading.len())
            && !leading.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        let has_digits = text.contains(|c: char| c.is_ascii_digit());
        let joined = || if text.contains(mark) { format!("{}.{fraction}", groups.concat()) } else { groups.concat() };
        (has_digits && (groups.len() == 1 || grouped)).then(|| joined().parse().ok())?
    }
}

/// A number from a program, which writes no thousands marks but may follow its locale's decimal one.
pub(super) fn parse(text: &str) -> Option<f64> {
    let text = text.trim();
    if text.contains(',') { Decimal::Comma } else { Decimal::Point }.parse(text)
}
