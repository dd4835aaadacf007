//! A profile as tables and as a flame graph.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::Duration;

use aipo_syntax::{SourceMap, Span};
use inferno::flamegraph;

use super::samples::{ANONYMOUS, Samples};
use crate::cli::console::counted;

fn line_of(span: Span, sources: &SourceMap) -> String {
    let file = &sources[span.file];
    format!("{}:{}", file.name, file.line(span.start).0)
}

/// Tells apart functions of one name in different files, and anonymous ones by where they stood.
fn function_label((name, span): &(String, Span), sources: &SourceMap) -> String {
    let place = if name == ANONYMOUS { line_of(*span, sources) } else { sources[span.file].name.clone() };
    format!("{name} ({place})")
}

fn line_label((_, span): &(String, Span), sources: &SourceMap) -> String {
    let file = &sources[span.file];
    let rest = &file.text[file.line(span.start).1 as usize..];
    let code: String = rest.trim_start().chars().take_while(|&c| c != '\n').take(60).collect();
    format!("{}  {code}", line_of(*span, sources))
}

pub fn tables(samples: &Samples, sources: &SourceMap, took: Duration, rows: usize) -> String {
    let summary =
        format!("\n{} in {:.1} ms\n", counted(samples.count, "sample"), took.as_secs_f64() * 1000.0);
    if samples.count == 0 {
        return summary + "the program ended too soon to be profiled\n";
    }
    summary
        + &table(samples, "function", rows, |frame| function_label(frame, sources))
        + &table(samples, "line", rows, |frame| line_label(frame, sources))
}

/// `self` is the time in which a row was innermost, and `total` that in which it was on the stack.
fn table(samples: &Samples, heading: &str, rows: usize, label: impl Fn(&(String, Span)) -> String) -> String {
    let mut times: BTreeMap<String, (Duration, Duration)> = BTreeMap::new();
    for (stack, &time) in &samples.stacks {
        times.entry(label(&stack[0])).or_default().0 += time;
        for on_stack in stack.iter().map(&label).collect::<BTreeSet<_>>() {
            times.entry(on_stack).or_default().1 += time;
        }
    }
    let mut ranked: Vec<_> = times.into_iter().collect();
    ranked.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
    let all: Duration = samples.stacks.values().sum();
    let share = |time: Duration| 100.0 * time.div_duration_f64(all);
    let mut text = format!("\n   self   total    self ms  {heading}\n");
    for (label, (own, total)) in ranked.into_iter().take(rows) {
        let milliseconds = own.as_secs_f64() * 1000.0;
        text += &format!("{:6.1}% {:6.1}% {milliseconds:10.1}  {label}\n", share(own), share(total));
    }
    text
}

pub fn flame_graph(samples: &Samples, sources: &SourceMap, title: &str) -> io::Result<Vec<u8>> {
    // In the folded format `;` separates frames, and XML cannot hold control characters.
    let plain = |text: &str| text.replace(|c: char| c == ';' || c.is_control(), "_");
    let fold = |(stack, time): (&Vec<(String, Span)>, &Duration)| {
        let frames: Vec<_> = stack.iter().rev().map(|frame| plain(&function_label(frame, sources))).collect();
        format!("{} {}", frames.join(";"), time.as_micros())
    };
    let lines: Vec<String> = samples.stacks.iter().map(fold).collect();
    let mut options = flamegraph::Options::default();
    options.title = plain(title);
    options.count_name = "µs".to_owned();
    options.deterministic = true;
    options.text_truncate_direction = flamegraph::TextTruncateDirection::Right;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)?;
    Ok(svg)
}
