//! Any bytes either lex or give a diagnostic. The formatter reads nothing but tokens, so it stands
//! for the lexer here, and it must leave its own output alone.

#![no_main]

use aipo_syntax::{SourceMap, format};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sources = SourceMap::default();
    match sources
        .add_bytes("fuzz.aipo", bytes.to_vec())
        .and_then(|file| Ok((file, format(file, &sources[file].text)?)))
    {
        Ok((file, formatted)) => assert_eq!(format(file, &formatted).as_ref(), Ok(&formatted)),
        Err(diagnostic) => drop(diagnostic.render(&sources, Default::default())),
    }
});
