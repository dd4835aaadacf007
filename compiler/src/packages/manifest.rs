//! Reads and validates one `aipo.toml`.

use std::path::PathBuf;

use serde::Deserialize;

pub struct Manifest {
    pub name: String,
    pub version: String,
    /// Relative to the manifest, with its extension.
    pub entry: PathBuf,
    pub dependencies: Vec<Dependency>,
}

pub struct Dependency {
    pub name: String,
    pub path: PathBuf,
    pub version: Option<String>,
}

#[derive(Deserialize)]
struct PackageTable {
    name: String,
    version: String,
    entry: String,
    // Declarations only: they are read just to refuse anything but arrays of strings.
    #[serde(default, rename = "targets")]
    _targets: Vec<String>,
    #[serde(default, rename = "capabilities")]
    _capabilities: Vec<String>,
}

#[derive(Deserialize)]
struct DependencyTable {
    name: Option<String>,
    path: Option<PathBuf>,
    version: Option<String>,
    #[serde(rename = "type")]
    source: Option<String>,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Manifest, String> {
        let mut root: toml::Table = toml::from_slice(bytes).map_err(describe)?;
        let dependencies = match root.remove("dependencies") {
            None => Vec::new(),
            Some(toml::Value::Table(table)) => table.into_iter().map(|(name, it)| (Some(name), it)).collect(),
            Some(toml::Value::Array(array)) => array.into_iter().map(|it| (None, it)).collect(),
            Some(_) => return Err("`dependencies` must be a table or an array of tables".into()),
        };
        let package = root.remove("package").or_else(|| root.remove("project")).unwrap_or(root.into());
        let PackageTable { name, version, entry, .. } = package.try_into().map_err(describe)?;
        check_name(&name)?;
        check_version(&version)?;
        let dependencies = dependencies
            .into_iter()
            .map(|(name, value)| Dependency::parse(name, value))
            .collect::<Result<_, _>>()?;
        Ok(Manifest { name, version, entry: entry_path(&entry)?, dependencies })
    }
}

impl Dependency {
    fn parse(key: Option<String>, value: toml::Value) -> Result<Dependency, String> {
        if !value.is_table() {
            return Err("each dependency must be a table, such as { path = \"../money\" }".into());
        }
        let DependencyTable { name, path, version, source } = value.try_into().map_err(describe)?;
        let name = key.or(name).ok_or("a dependency has no `name`")?;
        check_name(&name)?;
        if let Some(source) = source.filter(|source| source != "path") {
            return Err(format!(
                "dependency '{name}' has type \"{source}\", but only path dependencies are supported: \
                 nothing is fetched from the network"
            ));
        }
        version.as_deref().map_or(Ok(()), check_version)?;
        let path = path.ok_or_else(|| format!("dependency '{name}' has no `path`"))?;
        Ok(Dependency { name, path, version })
    }
}

fn describe(error: toml::de::Error) -> String {
    let text = error.to_string();
    match text.lines().next().and_then(|line| line.strip_prefix("TOML parse error ")) {
        Some(position) => format!("{} {position}", error.message()),
        None => text.split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

/// Whether it is two segments of the form `[a-z][a-z0-9_]*`, joined by a dot.
pub fn is_package_name(name: &str) -> bool {
    let is_segment = |segment: &str| {
        segment.starts_with(|first: char| first.is_ascii_lowercase())
            && segment.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'))
    };
    name.split_once('.').is_some_and(|(owner, package)| is_segment(owner) && is_segment(package))
}

fn check_name(name: &str) -> Result<(), String> {
    if is_package_name(name) {
        Ok(())
    } else {
        Err(format!("'{name}' is not a package name: write two lower-case segments, as in demo.shop"))
    }
}

fn check_version(version: &str) -> Result<(), String> {
    match semver::Version::parse(version) {
        Ok(_) => Ok(()),
        Err(_) => Err(format!("'{version}' is not an exact version, such as 1.2.0")),
    }
}

fn entry_path(entry: &str) -> Result<PathBuf, String> {
    if entry.contains(['\\', ':']) || entry.split('/').any(|segment| matches!(segment, "" | "." | "..")) {
        return Err(format!("entry '{entry}' must be a relative path with `/` and no `.` or `..` segment"));
    }
    Ok(format!("{}.aipo", entry.strip_suffix(".aipo").unwrap_or(entry)).into())
}
