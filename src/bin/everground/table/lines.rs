//! Hands a text to the CSV parser a line at a time, so that each record's line is known.

use std::io::{self, BufRead, BufReader, Read};

/// For a record, with any lines that its quoted cells run over.
const MAX_BYTES: usize = 1 << 20;

pub struct Lines<R> {
    input: BufReader<R>,
    /// The lines since the last record, and how much of them the parser has had.
    record: Vec<u8>,
    handed_over: usize,
    /// Counted from 1: the first of those lines, and the last.
    pub first: u64,
    last: u64,
    after_carriage_return: bool,
    /// Whether a line was asked for after the last.
    pub has_ended: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        let input = BufReader::with_capacity(1 << 16, input);
        Self {
            input,
            record: Vec::new(),
            handed_over: 0,
            first: 0,
            last: 0,
            after_carriage_return: false,
            has_ended: false,
        }
    }

    /// Whether the next line may have to be waited for.
    pub fn is_drained(&self) -> bool {
        self.input.buffer().trim_ascii().is_empty()
    }

    /// The record so far, as it was typed.
    pub fn text(&self) -> &[u8] {
        self.record.strip_suffix(b"\n").unwrap_or(&self.record)
    }

    pub fn start_record(&mut self) {
        self.record.drain(..self.handed_over);
        self.handed_over = 0;
    }

    /// Forgets a record that the parser is not to see.
    pub fn skip_record(&mut self) {
        self.record.clear();
    }

    /// Adds a line to the record, ended by LF whether it had LF, CRLF, CR or nothing. Empty lines start no record.
    pub fn extend_record(&mut self) -> io::Result<bool> {
        let start = self.record.len();
        loop {
            let Some(&byte) = self.input.fill_buf()?.first() else {
                self.has_ended = self.record.len() == start;
                break;
            };
            self.input.consume(1);
            let ends_crlf = std::mem::replace(&mut self.after_carriage_return, byte == b'\r') && byte == b'\n';
            match byte {
                _ if ends_crlf => {}
                b'\n' | b'\r' if self.record.is_empty() => self.last += 1,
                b'\n' | b'\r' => break,
                _ if self.record.len() < MAX_BYTES => self.record.push(byte),
                _ => {
                    return Err(io::Error::other(format!(
                        "line {} is over 1 MB long, so this is not a table",
                        self.last + 1
                    )));
                }
            }
        }
        if !self.has_ended {
            self.record.push(b'\n');
            self.last += 1;
            self.first = if start == 0 { self.last } else { self.first };
        }
        Ok(!self.has_ended)
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.handed_over == self.record.len() {
            self.extend_record()?;
        }
        let count = (&self.record[self.handed_over..]).read(out)?;
        self.handed_over += count;
        Ok(count)
    }
}
