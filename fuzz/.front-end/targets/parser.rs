//! Any text parses, with diagnostics that can be shown, and formatting keeps a valid file valid.

#![no_main]

use aipo_syntax::{Mode, SourceMap, format, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (mut sources, mut diagnostics) = (SourceMap::default(), Vec::new());
    let file = sources.add("fuzz.aipo", text);
    parse(file, &sources[file].text, Mode::User, &mut diagnostics);
    if diagnostics.is_empty() {
        let formatted = format(file, &sources[file].text).expect("what parses also lexes");
        parse(file, &formatted, Mode::User, &mut diagnostics);
        assert_eq!(diagnostics, []);
    }
    for diagnostic in diagnostics.iter().take(4) {
        diagnostic.render(&sources, Default::default());
        diagnostic.to_json(&sources);
    }
});
