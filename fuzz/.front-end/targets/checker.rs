//! Any text compiles or gives diagnostics that can be shown, as a whole program and in a session.
//! What follows a form feed is the module `m`.

#![no_main]

use aipo_compiler::{Compiler, MemoryLoader, Mode};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (main, module) = text.split_once('\u{c}').unwrap_or((text, ""));
    for (mode, times) in [(Mode::Test, 1), (Mode::Interactive, 2)] {
        let loader = MemoryLoader::default().with("m.aipo", module);
        let mut compiler = Compiler::new(aipo_stdlib::LIBRARY, mode, Box::new(loader));
        for _ in 0..times {
            match compiler.compile("fuzz.aipo".as_ref(), main.as_bytes()) {
                Ok(_) => assert!(compiler.program().main.is_some()),
                Err(diagnostics) => {
                    for diagnostic in diagnostics.iter().take(4) {
                        diagnostic.render(compiler.sources(), Default::default());
                    }
                    return;
                }
            }
        }
    }
});
