//! The files that `aipo build` writes.

use std::io;

use aipo_syntax::SourceMap;

use crate::emit::quote;
use crate::source_map::source_map;
use crate::{Script, Settings};

/// Makes Node read the `.js` files beside it as modules.
pub const PACKAGE_JSON: &str = "{ \"type\": \"module\" }\n";

impl Script<'_> {
    /// The names and contents of a bundle's files. `source_name` says what the source map calls a file.
    pub fn bundle(
        &self,
        sources: &SourceMap,
        settings: &Settings,
        source_name: impl Fn(&str) -> String,
    ) -> io::Result<[(&'static str, String); 3]> {
        let [(app, code), runtime] = self.modules(settings, "")?;
        let map = source_map(&self.mappings, sources, source_name)?;
        Ok([(app, code + "//# sourceMappingURL=app.js.map\n"), runtime, ("app.js.map", map)])
    }

    /// `more_options` are further properties for `launch`, each with its comma.
    pub(crate) fn modules(
        &self,
        settings: &Settings,
        more_options: &str,
    ) -> io::Result<[(&'static str, String); 2]> {
        let (code, needs_stack, settings) = (&self.code, self.needs_stack, literal(settings)?);
        let app = format!(
            "import {{ runtime }} from \"./aipo-runtime.js\";{code}\n\
             runtime.launch(program, {{ {more_options}url: import.meta.url, needsStack: {needs_stack}, settings: {settings} }});\n"
        );
        Ok([("app.js", app), ("aipo-runtime.js", self.runtime("launch") + "export { runtime };\n")])
    }

    /// One page that runs the program and shows its output. It loads nothing else.
    pub fn page(&self, title: &str, settings: &Settings) -> io::Result<String> {
        let (runtime, code, settings) = (self.runtime("launchInPage"), &self.code, literal(settings)?);
        let script = format!(
            "document.title = {};\n{runtime}{code}runtime.launchInPage(program, {settings});",
            quote(title)
        );
        Ok(include_str!("page.html").replace("/* script */", &script))
    }
}

/// JSON has `<` only within strings, where it can be escaped.
fn literal(settings: &Settings) -> io::Result<String> {
    Ok(serde_json::to_string(settings)?.replace('<', "\\u003c"))
}
