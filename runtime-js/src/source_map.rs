//! Writes a source map of version 3. It holds the sources, so it works wherever it is copied.

use std::collections::BTreeMap;
use std::io;

use aipo_syntax::{FileId, SourceMap};
use serde_json::json;

use crate::layout::Mapping;

pub fn source_map(
    mappings: &[Mapping],
    sources: &SourceMap,
    name: impl Fn(&str) -> String,
) -> io::Result<String> {
    let mut offsets: BTreeMap<FileId, Vec<u32>> = BTreeMap::new();
    for span in mappings.iter().map(|mapping| mapping.site.span) {
        offsets.entry(span.file).or_default().push(span.start);
    }
    let places: BTreeMap<_, _> = (offsets.into_iter().zip(0..))
        .map(|((file, offsets), index)| (file, (index, positions(&sources[file].text, offsets))))
        .collect();
    let mut encoded = Vec::new();
    let (mut line, mut previous) = (0, [0_i64; 4]);
    for mapping in mappings {
        if line < mapping.line {
            encoded.extend((line..mapping.line).map(|_| b';'));
            (line, previous[0]) = (mapping.line, 0);
        } else if !encoded.is_empty() {
            encoded.push(b',');
        }
        let (index, positions) = &places[&mapping.site.span.file];
        let [source_line, source_column] = positions[&mapping.site.span.start];
        let fields = [mapping.column.into(), *index, source_line, source_column];
        for (field, previous) in fields.into_iter().zip(&mut previous) {
            vlq::encode(field - std::mem::replace(previous, field), &mut encoded)?;
        }
    }
    let files = || places.keys().map(|&file| &sources[file]);
    let map = json!({
        "version": 3,
        "file": "app.js",
        "sources": files().map(|file| name(&file.name)).collect::<Vec<_>>(),
        "sourcesContent": files().map(|file| &file.text).collect::<Vec<_>>(),
        "names": [],
        "mappings": String::from_utf8_lossy(&encoded),
    });
    Ok(format!("{map}\n"))
}

/// The line and the column in UTF-16 units, from 0, of each offset, in one pass over the text.
fn positions(text: &str, mut offsets: Vec<u32>) -> BTreeMap<u32, [i64; 2]> {
    offsets.sort_unstable();
    let (mut characters, mut position) = (text.char_indices().peekable(), [0, 0]);
    let mut advance_to = |offset: u32| {
        while let Some((_, c)) = characters.next_if(|&(at, _)| at < offset as usize) {
            position = if c == '\n' {
                [position[0] + 1, 0]
            } else {
                [position[0], position[1] + c.len_utf16() as i64]
            };
        }
        (offset, position)
    };
    offsets.into_iter().map(&mut advance_to).collect()
}
