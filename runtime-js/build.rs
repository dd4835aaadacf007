//! Embeds every file of `runtime/`, so that `aipo` needs nothing beside it to write a bundle.

use std::path::Path;
use std::{env, fs, io};

use walkdir::WalkDir;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=runtime");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("runtime");
    let mut table = String::from("&[\n");
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "js") {
            let name =
                path.strip_prefix(&root).map_err(io::Error::other)?.to_string_lossy().replace('\\', "/");
            table += &format!("({name:?}, include_str!({path:?})),\n");
        }
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("runtime.rs"), table + "]")
}
