//! The REPL's line editor: history, completion, and entries of several lines.

use std::io::{self, ErrorKind, IsTerminal};
use std::path::PathBuf;

use aipo_syntax::{KEYWORDS, is_name_character, is_unfinished};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use crate::cli::{Exit, Outcome, console};

pub struct Prompt {
    editor: Editor<Names, FileHistory>,
    /// Only what is typed at a terminal is remembered.
    history: Option<PathBuf>,
}

fn unusable(error: ReadlineError) -> Exit {
    Exit::Usage(format!("cannot read the input: {error}"))
}

impl Prompt {
    pub fn open() -> Outcome<Prompt> {
        // Asking for the cursor keeps the prompt from erasing output that lacks a line break.
        let config = Config::builder()
            .check_cursor_position(true)
            .completion_type(CompletionType::List)
            .max_history_size(1000);
        let mut editor = Editor::with_config(config.map_err(unusable)?.build()).map_err(unusable)?;
        let history =
            std::env::home_dir().filter(|_| io::stdin().is_terminal()).map(|home| home.join(".aipo_history"));
        if let Some(path) = &history {
            // There is none before the first session.
            _ = editor.load_history(path);
        }
        Ok(Prompt { editor, history })
    }

    /// Reads lines until they make a whole entry. Gives `None` at the end of the input.
    pub fn read(&mut self, names: Vec<String>) -> Outcome<Option<String>> {
        self.editor.set_helper(Some(Names(names)));
        let mut entry = String::new();
        loop {
            match self.editor.readline(if entry.is_empty() { ">>> " } else { "... " }) {
                Ok(line) => entry.extend([&line, "\n"]),
                Err(ReadlineError::Interrupted) => entry.clear(),
                Err(ReadlineError::Eof) => return Ok(Some(entry).filter(|entry| !entry.is_empty())),
                Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                    console::error("the line is not UTF-8");
                    entry.clear();
                }
                Err(error) => return Err(unusable(error)),
            }
            if entry.trim().is_empty() {
                entry.clear();
            } else if !is_unfinished(&entry) {
                self.remember(entry.trim_end());
                return Ok(Some(entry));
            }
        }
    }

    /// The session goes on even if the history cannot be saved.
    fn remember(&mut self, entry: &str) {
        if let Some(path) = &self.history {
            _ = self.editor.add_history_entry(entry).and_then(|_| self.editor.append_history(path));
        }
    }
}

/// What code can name now, with `module.member` for each module.
struct Names(Vec<String>);

impl Completer for Names {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].trim_end_matches(|c| c == '.' || is_name_character(c)).len();
        let typed = &line[start..cursor];
        if typed.is_empty() {
            return Ok((cursor, vec!["    ".to_owned()]));
        }
        let names = self.0.iter().map(String::as_str).chain(KEYWORDS.iter().copied());
        let fits = |name: &&str| name.strip_prefix(typed).is_some_and(|rest| !rest.contains('.'));
        Ok((start, names.filter(fits).map(str::to_owned).collect()))
    }
}

impl rustyline::Helper for Names {}
impl rustyline::highlight::Highlighter for Names {}
impl rustyline::validate::Validator for Names {}
impl rustyline::hint::Hinter for Names {
    type Hint = String;
}
