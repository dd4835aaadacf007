//! Reading text from outside. No read is longer than a String can be.

use std::io::{self, BufRead, BufReader, Read};

use crate::object::MAX_LENGTH;

/// Standard input. The error of each read is the message of a Failure.
pub(crate) struct Input {
    reader: BufReader<Box<dyn Read>>,
    taken: Vec<u8>,
    at_start: bool,
}

impl Input {
    pub(super) fn new(source: Box<dyn Read>) -> Input {
        Input { reader: BufReader::with_capacity(64 << 10, source), taken: Vec::new(), at_start: true }
    }

    /// Whether the next line can be read without waiting.
    pub(super) fn holds_line(&self) -> bool {
        memchr::memchr(b'\n', self.reader.buffer()).is_some()
    }

    /// Without its LF or CRLF; `None` at the end.
    pub(crate) fn line(&mut self) -> Result<Option<&str>, String> {
        let line = self.take(|reader, taken| reader.read_until(b'\n', taken))?;
        let bare = line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line));
        Ok((!line.is_empty()).then_some(bare))
    }

    pub(crate) fn rest(&mut self) -> Result<&str, String> {
        self.take(|reader, taken| reader.read_to_end(taken))
    }

    fn take(
        &mut self,
        read: impl FnOnce(&mut dyn BufRead, &mut Vec<u8>) -> io::Result<usize>,
    ) -> Result<&str, String> {
        self.taken.clear();
        let length = read(&mut self.reader.by_ref().take(MAX_LENGTH as u64 + 1), &mut self.taken)
            .map_err(|error| format!("cannot read standard input: {error}"))?;
        if length > MAX_LENGTH {
            return Err(format!("standard input is {}", too_long()));
        }
        let at_start = std::mem::take(&mut self.at_start);
        let text = str::from_utf8(&self.taken).map_err(|_| "standard input is not valid UTF-8")?;
        Ok(if at_start { without_byte_order_mark(text) } else { text })
    }
}

fn too_long() -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("longer than the limit of {MAX_LENGTH} bytes"))
}

/// All of a source that is expected to hold `size` bytes. Past the limit, the error is `FileTooLarge`.
pub(crate) fn read_limited(source: impl Read, size: u64) -> io::Result<Vec<u8>> {
    if size > MAX_LENGTH as u64 {
        return Err(too_long());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    if source.take(MAX_LENGTH as u64 + 1).read_to_end(&mut bytes)? > MAX_LENGTH {
        Err(too_long())
    } else {
        Ok(bytes)
    }
}

pub(crate) fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
