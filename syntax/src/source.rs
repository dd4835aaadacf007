//! Loaded source files, and the lines and columns of their offsets.

use std::borrow::Cow;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use crate::{Code, Diagnostic, FileId, Span};

/// The size past which a file is refused. It keeps every offset within a `u32`.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;

/// Every file of a program. A clone shares the texts.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<Arc<SourceFile>>,
}

impl SourceMap {
    /// Adds a file under the name that diagnostics will show.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        self.push(name.into(), normalize(text.into()).into())
    }

    /// Adds text that is already normalised, without reading or copying it.
    pub fn add_static(&mut self, name: &str, text: &'static str) -> FileId {
        self.push(name.into(), text.into())
    }

    fn push(&mut self, name: String, text: Cow<'static, str>) -> FileId {
        let id = FileId(self.files.len() as u32);
        let file = SourceFile { id, name, text, lines: OnceLock::new() };
        self.files.push(Arc::new(file));
        id
    }

    /// Adds a file as it was read, unless it is not UTF-8.
    pub fn add_bytes(&mut self, name: impl Into<String>, bytes: Vec<u8>) -> Result<FileId, Diagnostic> {
        let error = match String::from_utf8(bytes) {
            Ok(text) => return Ok(self.add(name, text)),
            Err(error) => error,
        };
        let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let before = String::from_utf8_lossy(valid).into_owned();
        let start = normalize(before.clone()).len();
        let file = self.add(name, before + &String::from_utf8_lossy(&rest[..rest.len().min(4)]));
        let span = Span::new(file, start..start + char::REPLACEMENT_CHARACTER.len_utf8());
        let message = match error.as_bytes() {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "the file is UTF-16, not UTF-8".to_owned(),
            _ => format!("the file is not UTF-8: invalid byte 0x{:02X}", rest[0]),
        };
        Err(Diagnostic::new(Code::InvalidUtf8, span, message).with_note("save the file as UTF-8"))
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.iter()
    }

    /// The text that a span covers.
    pub fn snippet(&self, span: Span) -> &str {
        &self[span.file].text[span.range()]
    }
}

impl Index<FileId> for SourceMap {
    type Output = Arc<SourceFile>;

    fn index(&self, id: FileId) -> &Arc<SourceFile> {
        &self.files[id.0 as usize]
    }
}

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    /// The path as typed, or as the module was loaded.
    pub name: String,
    /// Without a byte order mark, and with LF line endings.
    pub text: Cow<'static, str>,
    /// Where each line starts. Built at first need, since a clean run has none.
    lines: OnceLock<Vec<u32>>,
}

/// A place in a file. Both numbers start at 1, and columns count Unicode scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl SourceFile {
    /// The number of the line that holds an offset, and the offset at which that line starts.
    pub fn line(&self, offset: u32) -> (u32, u32) {
        let lines = self.lines.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        });
        let line = lines.partition_point(|&start| start <= offset);
        (line as u32, lines[line - 1])
    }

    pub fn position(&self, offset: u32) -> Position {
        let (line, start) = self.line(offset);
        let end = self.text.floor_char_boundary(offset as usize);
        Position { line, column: self.text[start as usize..end].chars().count() as u32 + 1 }
    }
}

/// Drops one leading byte order mark, and turns CRLF and lone CR into LF.
fn normalize(mut text: String) -> String {
    if text.starts_with('\u{FEFF}') {
        text.remove(0);
    }
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
