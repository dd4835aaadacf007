//! The primitives of the module `json`.

mod parse;
mod stringify;

use parse::json_parse;
use stringify::json_stringify;

super::primitives![json_parse, json_stringify];
