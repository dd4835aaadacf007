//! Help, version, `explain`, completions, and mistakes on the command line.

use crate::project::aipo;

#[test]
fn version_has_three_spellings() {
    for spelling in ["--version", "-V", "version"] {
        aipo(&[spelling]).succeeds(concat!("aipo ", env!("CARGO_PKG_VERSION"), "\n"));
    }
}

#[test]
fn help_goes_to_stdout() {
    for spelling in ["--help", "-h", "help"] {
        let help = aipo(&[spelling]);
        assert!(
            help.status == 0 && help.stdout.contains("Usage: aipo") && help.stderr.is_empty(),
            "{help:?}"
        );
    }
}

#[test]
fn a_bad_command_line_is_a_usage_error() {
    let mistakes: &[&[&str]] = &[
        &[],
        &["watch"],
        &["check"],
        &["check", "a.aipo", "b.aipo"],
        &["check", "a.aipo", "--wasm"],
        &["check", "a.aipo", "--message-format"],
        &["check", "a.aipo", "--message-format=xml"],
        &["check", "a.aibc"],
        &["fmt"],
    ];
    for arguments in mistakes {
        let ran = aipo(arguments);
        assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.starts_with("error: "), "{ran:?}");
    }
}

#[test]
fn explain_takes_a_whole_code_or_its_end() {
    let whole = aipo(&["explain", "AIPO_RT_DIV_ZERO"]).stdout;
    assert!(whole.starts_with("AIPO_RT_DIV_ZERO\n") && whole.contains("\n    io.println(1 / 0)"), "{whole}");
    aipo(&["explain", "div_zero"]).succeeds(&whole);
    assert!(aipo(&["explain"]).stdout.contains("\nAIPO_SEM_TODO\n"));
    aipo(&["explain", "E0308"]).fails(2, "there is no code 'E0308'");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(aipo(&["completions", shell]).stdout.contains("message-format"));
    }
    aipo(&["completions", "dos"]).fails(2, "invalid value 'dos'");
}
