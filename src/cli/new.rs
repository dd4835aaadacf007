//! `aipo new`: a package that runs and passes its test.

use std::fs;
use std::path::PathBuf;

use aipo_compiler::is_package_name;
use aipo_syntax::KEYWORDS;

use super::files::cannot;
use super::{Exit, Outcome, console};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to create: `owner.name`, or `name` for the package `local.name`
    name: PathBuf,
}

/// `PACKAGE` stands for the package's name.
const TEMPLATE: [(&str, &str); 4] = [
    (
        "aipo.toml",
        "[package]\nname = \"PACKAGE\"\nversion = \"0.1.0\"\nentry = \"src/lib.aipo\"\n\n[dependencies]\n",
    ),
    (
        "src/lib.aipo",
        "export greeting\n\nfn greeting(name: String) -> String {\n    return f\"Hello, {name}!\"\n}\n",
    ),
    ("src/main.aipo", "import PACKAGE: greeting\n\nio.println(greeting(\"world\"))\n"),
    (
        "tests/greeting_test.aipo",
        "import PACKAGE: greeting\n\ntest(\"greets by name\") do {\n    expect.equal(greeting(\"Ana\"), \"Hello, Ana!\")\n}\n",
    ),
];

pub fn execute(args: &Args) -> Outcome {
    let folder = &args.name;
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase().replace('-', "_");
    let package = if name.contains('.') { name } else { format!("local.{name}") };
    if !is_package_name(&package) || package.split('.').any(|segment| KEYWORDS.contains(&segment)) {
        return Err(Exit::Usage(format!(
            "'{}' cannot name a package: write `name` or `owner.name`, where each part starts with a letter, \
             holds only a-z, 0-9 and `_`, and is not a keyword",
            folder.display()
        )));
    }
    fs::create_dir(folder).map_err(cannot("create", folder))?;
    for (file, contents) in TEMPLATE {
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, contents.replace("PACKAGE", &package)))
            .map_err(cannot("write", &path))?;
    }
    let folder = folder.display();
    console::print_line(&format!(
        "created {package} in {folder}; there, try `aipo run src/main.aipo` and `aipo test`"
    ))
}
