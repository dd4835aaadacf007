//! Runs a script as a bundle, in a Node process that shares this one's standard streams.

use std::ffi::OsStr;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, io};

use wait_timeout::ChildExt;

use crate::bundle::PACKAGE_JSON;
use crate::emit::quote;
use crate::{Ending, Script, Settings};

/// Why a script has no [`Ending`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot find `node` on the PATH; the JavaScript engine needs Node.js 20 or later")]
    NoNode,
    #[error("the program was still running on Node at its time limit")]
    TimedOut,
    #[error("the program was interrupted")]
    Interrupted,
    #[error("Node stopped before the program ended: {0}")]
    Crashed(String),
    #[error("cannot run the program on Node: {0}")]
    Io(#[from] io::Error),
}

pub fn spawn_node(configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<Child, Error> {
    configure(&mut Command::new("node")).spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Error::NoNode,
        _ => error.into(),
    })
}

impl Script<'_> {
    /// Runs the script to its end, or until `interrupted` is set.
    pub fn run(
        &self,
        settings: &Settings,
        args: &[impl AsRef<OsStr>],
        interrupted: &AtomicBool,
    ) -> Result<Ending, Error> {
        let folder = tempfile::Builder::new().prefix("aipo-js-").tempdir()?;
        let report = folder.path().join("ending.json");
        let options = format!("reportTo: {}, ", quote(&report.to_string_lossy()));
        for (name, text) in self.modules(settings, &options)? {
            fs::write(folder.path().join(name), text)?;
        }
        fs::write(folder.path().join("package.json"), PACKAGE_JSON)?;
        let mut node = spawn_node(|node| {
            // Node reads those certificates for longer than most programs run, and never uses them.
            if settings.grants["env"] != true && settings.grants["run"] != true {
                node.env_remove("NODE_EXTRA_CA_CERTS");
            }
            node.arg(folder.path().join("app.js")).args(args)
        })?;
        let status = loop {
            let status = node.wait_timeout(Duration::from_millis(50))?;
            if interrupted.load(Ordering::Relaxed) {
                node.kill().and_then(|()| node.wait())?;
                return Err(Error::Interrupted);
            }
            if let Some(status) = status {
                break status;
            }
        };
        let reported = fs::read(report).ok().and_then(|json| serde_json::from_slice(&json).ok());
        reported.map(|reported| self.ending(reported)).ok_or_else(|| Error::Crashed(status.to_string()))
    }
}
