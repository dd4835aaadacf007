//! Writes diagnostics for people, with an excerpt of the source, or as JSON for tools.

use std::fmt::Write;
use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;

use super::{Diagnostic, Severity};
use crate::{Position, SourceFile, SourceMap, Span};

/// How text for people looks. The default is plain and in English.
#[derive(Clone, Copy, Debug, Default)]
pub struct Appearance {
    pub color: bool,
    /// Translates the labels `error`, `warning`, `note` and `help`.
    pub portuguese: bool,
}

impl Appearance {
    fn paint(self, style: Style, text: &str) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    fn label(self, color: AnsiColor, english: &str, portuguese: &str) -> String {
        self.paint(color.on_default().bold(), if self.portuguese { portuguese } else { english })
    }
}

/// A span as people and tools see it. It needs no [`SourceMap`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    pub file: String,
    pub start: u32,
    pub end: u32,
    pub line: u32,
    pub column: u32,
}

impl SourceMap {
    pub fn locate(&self, span: Span) -> Location {
        let file = &self[span.file];
        let Position { line, column } = file.position(span.start);
        Location { file: file.name.clone(), start: span.start, end: span.end, line, column }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Serialize)]
struct Record<'a> {
    code: &'a str,
    severity: &'a str,
    message: &'a str,
    primary_span: Option<Location>,
    notes: Vec<String>,
    suggestions: Vec<SuggestionRecord<'a>>,
}

#[derive(Serialize)]
struct SuggestionRecord<'a> {
    message: &'a str,
    replacement: &'a str,
    start: u32,
    end: u32,
}

impl Diagnostic {
    /// One line of JSON, without its line break. Labels become notes.
    pub fn to_json(&self, sources: &SourceMap) -> String {
        let suggestions = self.suggestions.iter().map(|suggestion| SuggestionRecord {
            message: &suggestion.message,
            replacement: &suggestion.replacement,
            start: suggestion.span.start,
            end: suggestion.span.end,
        });
        let record = Record {
            code: self.code.name(),
            severity: if self.is_error() { "error" } else { "warning" },
            message: &self.message,
            primary_span: self.span.map(|span| sources.locate(span)),
            notes: self.notes_with_labels(sources, |_| true).collect(),
            suggestions: suggestions.collect(),
        };
        serde_json::to_string(&record).expect("strings and numbers always serialise")
    }

    /// Lines of text, each with its line break.
    pub fn render(&self, sources: &SourceMap, appearance: Appearance) -> String {
        let (level, severity) = match self.code.severity() {
            Severity::Error => (Level::ERROR, appearance.label(AnsiColor::Red, "error", "erro")),
            Severity::Warning => (Level::WARNING, appearance.label(AnsiColor::Yellow, "warning", "aviso")),
        };
        let place = self.span.map_or_else(String::new, |span| format!("{}: ", sources.locate(span)));
        let message = appearance.paint(Style::new().bold(), &self.message);
        let mut text = format!("{place}{severity}: [{}] {message}\n", self.code);
        if let Some(span) = self.span {
            let renderer = if appearance.color { Renderer::styled() } else { Renderer::plain() };
            let excerpt = renderer
                .render(&[Group::with_level(level).elements(self.excerpts(&sources[span.file], span))]);
            _ = writeln!(text, "{excerpt}");
        }
        let elsewhere = |label: Span| self.span.is_none_or(|span| span.file != label.file);
        for note in self.notes_with_labels(sources, elsewhere) {
            _ = writeln!(text, "  = {}: {note}", appearance.label(AnsiColor::Cyan, "note", "nota"));
        }
        for suggestion in &self.suggestions {
            let help = appearance.label(AnsiColor::Green, "help", "dica");
            _ = match suggestion.replacement.trim() {
                "" => writeln!(text, "  = {help}: {}", suggestion.message),
                replacement => writeln!(text, "  = {help}: {}: {replacement}", suggestion.message),
            };
        }
        text
    }

    fn notes_with_labels<'a>(
        &'a self,
        sources: &'a SourceMap,
        wanted: impl Fn(Span) -> bool + 'a,
    ) -> impl Iterator<Item = String> + 'a {
        let labels = self.labels.iter().filter(move |(span, _)| wanted(*span));
        let labels = labels.map(|(span, text)| format!("{}: {text}", sources.locate(*span)));
        labels.chain(self.notes.iter().cloned())
    }

    /// The lines of the span and of the labels in its file. A span of many lines shows its first.
    fn excerpts<'a>(&'a self, file: &'a SourceFile, span: Span) -> Vec<Snippet<'a, Annotation<'a>>> {
        // The end of the file is shown at the end of its last line of text.
        let last = file.text.trim_end().len();
        let line_end =
            |offset: usize| file.text[offset..].find('\n').map_or(file.text.len(), |at| offset + at);
        let first_line = |span: Span| {
            let start = (span.start as usize).min(last);
            start..(span.end as usize).clamp(start, line_end(start))
        };
        let mut marks = vec![(first_line(span), AnnotationKind::Primary, None)];
        for (label, text) in self.labels.iter().filter(|(label, _)| label.file == span.file) {
            marks.push((first_line(*label), AnnotationKind::Context, Some(text.as_str())));
        }
        marks.sort_by_key(|(range, ..)| range.start);
        let line_of = |range: &Range<usize>| file.line(range.start as u32);
        let groups = marks.chunk_by(|above, below| line_of(&below.0).0 - line_of(&above.0).0 <= NEARBY_LINES);
        groups
            .map(|marks| {
                let (line, from) = line_of(&marks[0].0);
                let (from, to) = (from as usize, line_end(marks[marks.len() - 1].0.start));
                let annotations = marks
                    .iter()
                    .map(|(range, kind, text)| kind.span(range.start - from..range.end - from).label(*text));
                Snippet::source(&file.text[from..to]).line_start(line as usize).annotations(annotations)
            })
            .collect()
    }
}

/// Marks that are further apart get excerpts of their own, so the text between them is never read.
const NEARBY_LINES: u32 = 50;
