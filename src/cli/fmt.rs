//! `aipo fmt`

use std::path::{Path, PathBuf};

use aipo_syntax::SourceMap;

use super::{Exit, Outcome, console, files};

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search; `-` formats standard input to standard output
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write nothing, and fail if a file would change
    #[arg(long)]
    check: bool,
}

/// A problem with one file does not stop the others. The status is that of the worst.
pub fn execute(args: &Args) -> Outcome {
    let (mut changed, mut status) = (0, 0);
    for given in &args.paths {
        let paths = if given.is_dir() { files::sources_in(given, usize::MAX)? } else { vec![given.clone()] };
        for path in paths {
            match format_file(&path, args.check) {
                Ok(differed) => changed += usize::from(differed),
                Err(Exit::Failed) => status = status.max(1),
                Err(Exit::Usage(message)) => {
                    console::error(&message);
                    status = 2;
                }
                Err(exit) => return Err(exit),
            }
        }
    }
    if args.check {
        status = status.max(u8::from(changed > 0));
    } else if !args.paths.iter().any(|path| path == "-") {
        console::print_line(&format!("formatted {}", console::counted(changed, "file")))?;
    }
    if status == 0 { Ok(()) } else { Err(Exit::Status(status)) }
}

/// Gives whether the file differed from its formatted form.
fn format_file(path: &Path, check: bool) -> Outcome<bool> {
    let original = files::source_of(path)?;
    let mut sources = SourceMap::default();
    let file = sources.add_bytes(path.display().to_string(), original.clone());
    let formatted =
        file.and_then(|file| aipo_syntax::format(file, &sources[file].text)).map_err(|error| {
            let line = error.span.map_or(1, |span| sources.locate(span).line);
            console::error(&format!("{}: line {line}: [{}] {}", path.display(), error.code, error.message));
            Exit::Failed
        })?;
    let differs = formatted.as_bytes() != original;
    match (check, differs) {
        (true, true) => console::eprint(&format!("would reformat {}\n", path.display())),
        (false, _) if path == "-" => console::print(&formatted)?,
        (false, true) => files::replace(path, &formatted)?,
        (_, false) => {}
    }
    Ok(differs)
}
