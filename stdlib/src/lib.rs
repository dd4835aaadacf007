//! The Aipo standard library: the text of `aipo/*.aipo`, indexed at build time.

#![forbid(unsafe_code)]

use aipo_compiler::Library;

/// What to give to [`aipo_compiler::Compiler::new`].
pub const LIBRARY: Library = Library::new(TEXT, INDEX);

static TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/library.txt"));
static INDEX: &[[u32; 4]] = include!(concat!(env!("OUT_DIR"), "/index.rs"));
