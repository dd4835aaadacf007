//! What a test program says about itself, in comments, and whether a run agrees.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `# expect: LINE` | The next line of stdout. |
//! | `# expect fault: CODE[: MESSAGE]` | The run ends with this fault. |
//! | `# expect error: CODE`, `# expect warning: CODE` | Every code of that severity is listed. |
//! | `# expect exit: N` | The exit status, if the others do not imply it. |
//! | `# flags: ...`, `# stdin: LINE` | How to run it. |

use std::collections::BTreeSet;
use std::process::Output;

#[derive(Default)]
pub struct Expectations {
    pub flags: Vec<String>,
    pub stdin: String,
    stdout: String,
    /// Codes, each perhaps with `: MESSAGE`.
    fault: Option<String>,
    errors: Vec<String>,
    warnings: Vec<String>,
    status: Option<i32>,
}

impl Expectations {
    pub fn of(program: &str) -> Expectations {
        let mut expected = Expectations::default();
        for line in program.lines() {
            let after =
                |marker| line.split_once(marker).map(|(_, rest)| rest.strip_prefix(' ').unwrap_or(rest));
            if let Some(output) = after("# expect:") {
                expected.stdout.extend([output, "\n"]);
            } else if let Some(fault) = after("# expect fault:") {
                expected.fault = Some(fault.to_owned());
            } else if let Some(error) = after("# expect error:") {
                expected.errors.push(error.to_owned());
            } else if let Some(warning) = after("# expect warning:") {
                expected.warnings.push(warning.to_owned());
            } else if let Some(status) = after("# expect exit:") {
                expected.status = Some(status.parse().expect("an exit status is a number"));
            } else if let Some(flags) = after("# flags:") {
                expected.flags.extend(flags.split_whitespace().map(str::to_owned));
            } else if let Some(input) = after("# stdin:") {
                expected.stdin.extend([input, "\n"]);
            }
        }
        expected
    }

    /// Whether the program is meant to get as far as an engine.
    pub fn runs(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn verify(&self, output: &Output) -> Result<(), String> {
        let (stdout, stderr) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let status = self.status.unwrap_or(i32::from(self.fault.is_some() || !self.runs()));
        let problem = if output.status.code() != Some(status) {
            Some(format!("expected status {status}, got {}", output.status))
        } else {
            first_difference(&self.stdout, &stdout).or_else(|| self.wrong_diagnostic(&stderr))
        };
        problem.map_or(Ok(()), |problem| Err(format!("{problem}\n{stderr}")))
    }

    fn wrong_diagnostic(&self, stderr: &str) -> Option<String> {
        let errors: Vec<_> = self.errors.iter().chain(&self.fault).collect();
        for (severity, wanted) in [("error", errors), ("warning", self.warnings.iter().collect())] {
            let marker = format!("{severity}: [");
            let reported =
                stderr.lines().filter_map(|line| Some(line.split_once(&marker)?.1.split_once(']')?.0));
            // The parser also reports whatever the lexer could not read.
            let lexical = wanted.iter().any(|code| code.starts_with("AIPO_LEX_"));
            let counts = |code: &&str| !(lexical && *code == "AIPO_PARSE_UNEXPECTED_TOKEN");
            let reported: BTreeSet<_> = reported.filter(counts).collect();
            let codes: BTreeSet<_> =
                wanted.iter().filter_map(|entry| entry.split(':').next()).filter(counts).collect();
            if reported != codes {
                return Some(format!("expected the {severity} codes {codes:?}, got {reported:?}"));
            }
            let mut messages = wanted.iter().filter_map(|entry| Some(entry.split_once(": ")?.1));
            if let Some(missing) = messages.find(|message| !stderr.contains(message)) {
                return Some(format!("expected the message {missing:?}"));
            }
        }
        None
    }
}

fn first_difference(expected: &str, actual: &str) -> Option<String> {
    let (mut expected, mut actual) = (expected.split_inclusive('\n'), actual.split_inclusive('\n'));
    let pairs =
        std::iter::from_fn(|| Some((expected.next(), actual.next())).filter(|pair| *pair != (None, None)));
    let (line, (wanted, got)) = pairs.enumerate().find(|(_, (wanted, got))| wanted != got)?;
    Some(format!("line {} of stdout: expected {wanted:?}, got {got:?}", line + 1))
}
