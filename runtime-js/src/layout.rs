//! Indents emitted code, and turns the markers in it into a table of places.
//!
//! Markers are control characters, which no literal or name of emitted code holds.

use std::fmt::Write;

use aipo_compiler::hir::FuncId;
use aipo_syntax::Span;

const MARKER_START: char = '\u{1}';
const MARKER_END: char = '\u{2}';
/// Stands for the number of the line that it is on.
pub const LINE_NUMBER: &str = "\u{3}";
/// Deeper code is not indented further, so that its size stays linear.
const DEEPEST_INDENT: usize = 40;

/// A place in the user's source.
#[derive(Clone, Copy)]
pub struct Site {
    pub span: Span,
    pub function: FuncId,
}

/// Where the code for a site starts. Lines and columns count from 0.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub line: u32,
    pub column: u32,
    pub site: Site,
}

/// Says that the code after it comes from the site with this index.
pub fn marker(site: usize) -> String {
    format!("{MARKER_START}{site}{MARKER_END}")
}

pub fn lay_out(code: &str, sites: &[Site]) -> (String, Vec<Mapping>) {
    let (mut text, mut mappings, mut depth) = (String::new(), Vec::new(), 0_usize);
    for (source, line) in code.lines().zip(0..) {
        let start = text.len();
        depth = depth.saturating_sub(usize::from(source.starts_with(['}', ']'])));
        if !source.is_empty() {
            text.extend(std::iter::repeat_n("  ", depth.min(DEEPEST_INDENT)));
        }
        depth += usize::from(source.ends_with(['{', '[']));
        for piece in source.split(MARKER_START) {
            let (site, piece) = piece.split_once(MARKER_END).unwrap_or(("", piece));
            if let Ok(site) = site.parse::<usize>() {
                mappings.push(Mapping { line, column: (text.len() - start) as u32, site: sites[site] });
            }
            match piece.split_once(LINE_NUMBER) {
                Some((before, after)) => _ = write!(text, "{before}{}{after}", line + 1),
                None => text.push_str(piece),
            }
        }
        text.push('\n');
    }
    (text, mappings)
}

/// The site of a line and column as JavaScript reports them, from 1. Library code has none.
pub fn site_at(mappings: &[Mapping], [line, column]: [u32; 2]) -> Option<Site> {
    let after = mappings.partition_point(|mapping| (mapping.line + 1, mapping.column) < (line, column));
    mappings[..after].last().filter(|mapping| mapping.line + 1 == line).map(|mapping| mapping.site)
}
