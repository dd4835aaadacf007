//! A program under test, and its form as a language test.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::{Ending, Outcome};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    pub main: String,
    /// The text of [`Case::MODULE`], if `main` imports it.
    pub module: Option<String>,
}

impl Case {
    pub const MAIN: &str = "main.aipo";
    pub const MODULE: &str = "imported/part.aipo";
    pub(crate) const IMPORT: &str = "import imported.part\n";

    pub fn formatted(&self) -> Case {
        let format = |text: &String| {
            aipo_syntax::format(aipo_syntax::FileId(0), text).unwrap_or_else(|_| text.clone())
        };
        Case { main: format(&self.main), module: self.module.as_ref().map(format) }
    }

    /// Writes `NAME.aipo` in a folder or, with a module, a folder `NAME`. Gives the file to run.
    pub fn save(&self, folder: &Path, name: &str) -> io::Result<PathBuf> {
        let write = |path: PathBuf, text: &str| {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, text)?;
            Ok(path)
        };
        let Case { main, module } = self.formatted();
        let Some(module) = &module else {
            return write(folder.join(format!("{name}.aipo")), &main);
        };
        write(folder.join(name).join(Case::MODULE), module)?;
        write(folder.join(name).join(Case::MAIN), &main)
    }

    /// The program between a remark and the comments that say what a test expects of it.
    pub(crate) fn as_test(&self, remark: &str, expected: &Outcome) -> Case {
        let mut main: String = remark.lines().map(|line| format!("# {line}\n")).collect();
        main += &self.main;
        // An expectation is a whole line.
        let is_unfinished = !expected.stdout.is_empty() && !expected.stdout.ends_with('\n');
        main.extend((is_unfinished && expected.ending == Ending::Finished).then_some("\nio.println()"));
        main.extend(expected.stdout.lines().map(|line| format!("\n# expect: {line}")));
        if let Ending::Faulted { code, message, .. } = &expected.ending {
            main += &format!("\n# expect fault: {code}: {}", message.lines().next().unwrap_or_default());
        }
        Case { main: main + "\n", module: self.module.clone() }
    }
}
