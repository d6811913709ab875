//! The words of a text file, in constant memory however long its lines are.

use std::io::{BufRead, Bytes};

use super::input::Outcome;

/// In bytes. The largest double has 309 digits.
const LONGEST_WORD: usize = 512;
/// What DOS programs put at the end of a text.
const END_OF_TEXT: u8 = 0x1a;

pub(super) struct Words<R> {
    bytes: Bytes<R>,
    is_utf16: bool,
    previous_byte: u8,
    next_line: usize,
    word: Vec<u8>,
    /// The line of the current word, from 1.
    pub line: usize,
}

impl<R: BufRead> Words<R> {
    pub fn new(mut text: R) -> Outcome<Self> {
        let mark_length = match text.fill_buf()? {
            [0xef, 0xbb, 0xbf, ..] => 3,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => 2,
            _ => 0,
        };
        text.consume(mark_length);
        let is_utf16 = mark_length == 2;
        Ok(Self { bytes: text.bytes(), is_utf16, previous_byte: 0, next_line: 1, word: Vec::new(), line: 1 })
    }

    /// Empty at the end of the text.
    pub fn word(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.word)
    }

    pub fn is_finished(&self) -> bool {
        self.word.is_empty()
    }

    /// Moves to the next word, past separators, quotes and `#` comments.
    pub fn advance(&mut self) -> Outcome<()> {
        self.word.clear();
        let mut is_comment = false;
        while let Some(byte) = self.bytes.next().transpose()? {
            // Without its zeros, UTF-16 of ASCII characters is ASCII.
            if byte == 0 && self.is_utf16 {
                continue;
            }
            let previous = std::mem::replace(&mut self.previous_byte, byte);
            match byte {
                b'\r' | b'\n' => {
                    self.next_line += usize::from((previous, byte) != (b'\r', b'\n'));
                    is_comment = false;
                }
                _ if is_comment => {}
                b'#' if self.word.is_empty() => is_comment = true,
                b' ' | b'\t' | b';' | b'"' | b'=' | END_OF_TEXT => {}
                // The second byte of a no-break space.
                0xa0 if previous == 0xc2 => drop(self.word.pop()),
                _ if self.word.len() == LONGEST_WORD => return Err(self.fault("this is too long for a number")),
                _ => {
                    self.line = self.next_line;
                    self.word.push(byte);
                    continue;
                }
            }
            // A comma before a space separates, and is no decimal mark.
            while self.word.pop_if(|last| *last == b',').is_some() {}
            if !self.word.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// The current word as a number, with a decimal point or a decimal comma.
    pub fn number(&self) -> Option<f64> {
        let word = str::from_utf8(&self.word).ok()?;
        word.parse().or_else(|_| word.replace(',', ".").replace('−', "-").parse()).ok()
    }

    pub fn contains(&self, byte: u8) -> bool {
        self.word.contains(&byte)
    }

    pub fn fault(&self, message: impl std::fmt::Display) -> Box<dyn std::error::Error> {
        format!("line {}: {message}", self.line).into()
    }
}
