//! `aipo fmt`

use crate::project::Project;

const MESSY: &str = "\u{FEFF}if a{\r\nb( 1,2 )\r\n}";
const TIDY: &str = "if a {\n    b(1, 2)\n}\n";

#[test]
fn it_rewrites_files_and_folders_and_counts_the_changed() {
    let files =
        [("a.aipo", MESSY), ("src/b.aipo", TIDY), ("src/deep/c.aipo", MESSY), ("src/.git/d.aipo", MESSY)];
    let project = Project::with(&files);
    project.run(&["fmt", "a.aipo"]).succeeds("formatted 1 file\n");
    project.run(&["fmt", "."]).succeeds("formatted 1 file\n");
    project.run(&["fmt", "."]).succeeds("formatted 0 files\n");
    assert_eq!(files.map(|(name, _)| project.read(name)), [TIDY, TIDY, TIDY, MESSY]);
}

#[test]
fn check_writes_nothing() {
    let project = Project::with(&[("a.aipo", MESSY), ("b.aipo", TIDY)]);
    project.run(&["fmt", "--check", "b.aipo"]).succeeds("");
    project.run(&["fmt", "a.aipo", "b.aipo", "--check"]).fails(1, "would reformat a.aipo\n");
    assert_eq!(project.read("a.aipo"), MESSY);
}

#[test]
fn a_bad_file_does_not_stop_the_others() {
    let project = Project::with(&[("bad.aipo", "a  = \"b"), ("a.aipo", MESSY), ("b.aipo", MESSY)]);
    project
        .run(&["fmt", "bad.aipo", "a.aipo"])
        .fails(1, "error: bad.aipo: line 1: [AIPO_LEX_UNTERMINATED_STRING]");
    project.run(&["fmt", "absent.aipo", "b.aipo"]).fails(2, "error: cannot read 'absent.aipo'");
    assert_eq!(["bad.aipo", "a.aipo", "b.aipo"].map(|name| project.read(name)), ["a  = \"b", TIDY, TIDY]);
}

#[test]
fn a_dash_filters_standard_input() {
    Project::with(&[]).run_with_input(&["fmt", "-"], MESSY).succeeds(TIDY);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::with(&[("a.aipo", MESSY)]);
    fs::set_permissions(project.path("a.aipo"), fs::Permissions::from_mode(0o751)).unwrap();
    symlink("a.aipo", project.path("link.aipo")).unwrap();
    project.run(&["fmt", "link.aipo"]).succeeds("formatted 1 file\n");
    assert!(project.path("link.aipo").is_symlink());
    assert_eq!(project.read("a.aipo"), TIDY);
    assert_eq!(project.path("a.aipo").metadata().unwrap().permissions().mode() & 0o777, 0o751);
}
