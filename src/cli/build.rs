//! `aipo build`

use std::fs;
use std::path::{Path, PathBuf};

use aipo::Config;
use aipo_runtime_js::{PACKAGE_JSON, Script};

use super::capabilities::Capabilities;
use super::files::cannot;
use super::input::Input;
use super::{Outcome, console, node};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Where to write the bundle [default: `dist` beside the program]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What to compile to
    #[arg(short, long, value_parser = ["js"], default_value = "js")]
    target: String,
    /// Also write `index.html`, one page that runs the program
    #[arg(long)]
    html: bool,
    #[command(flatten)]
    capabilities: Capabilities,
}

pub fn execute(args: &Args) -> Outcome {
    let config = Config { grants: args.capabilities.grants()?, ..Config::default() };
    let (settings, program) = (node::settings(&config)?, args.input.compile()?);
    let entry = args.input.file.as_deref().unwrap_or(Path::new("aipo"));
    let home = entry.parent().unwrap_or(entry);
    let folder = args.out.clone().unwrap_or_else(|| home.join("dist"));

    // Naming sources from the program's folder keeps the bundle the same wherever it is built.
    let source_name =
        |name: &str| Path::new(name).strip_prefix(home).unwrap_or(Path::new(name)).display().to_string();
    let script = Script::new(program.hir());
    let mut files =
        Vec::from(script.bundle(program.sources(), &settings, source_name).map_err(cannot("build", entry))?);
    if args.html {
        let title = entry.file_stem().unwrap_or_default().to_string_lossy();
        files.push(("index.html", script.page(&title, &settings).map_err(cannot("build", entry))?));
    }

    fs::create_dir_all(&folder).map_err(cannot("create", &folder))?;
    for (name, contents) in &files {
        let path = folder.join(name);
        fs::write(&path, contents).map_err(cannot("write", &path))?;
    }
    declare_modules(&folder.join("package.json"))?;
    console::print_line(&format!("built {} files to {}", files.len(), folder.display()))
}

/// Node 20 takes a `.js` file for a module only if the nearest `package.json` says so.
fn declare_modules(manifest: &Path) -> Outcome {
    let Ok(existing) = fs::read(manifest) else {
        return fs::write(manifest, PACKAGE_JSON).map_err(cannot("write", manifest));
    };
    if !serde_json::from_slice::<serde_json::Value>(&existing)
        .is_ok_and(|package| package["type"] == "module")
    {
        let path = manifest.display();
        console::eprint(&format!(
            "warning: add \"type\": \"module\" to '{path}', or Node may refuse the bundle\n"
        ));
    }
    Ok(())
}
