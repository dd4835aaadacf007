//! `aipo new`, and packages that depend on one another.

use crate::project::{Project, Ran, aipo};

#[test]
fn a_new_package_runs_passes_its_test_and_is_formatted() {
    let project = Project::with(&[]);
    assert!(project.run(&["new", "My-Shop"]).stdout.starts_with("created local.my_shop in My-Shop"));
    project.run(&["run", "My-Shop/src/main.aipo"]).succeeds("Hello, world!\n");
    project.run(&["fmt", "--check", "."]).succeeds("");
    let tested = Ran::of(project.command(&["test"]).current_dir(project.path("My-Shop")));
    assert!(tested.stdout.contains("test result: ok. 1 passed"), "{tested:?}");
}

#[test]
fn new_refuses_bad_names_and_existing_folders() {
    for name in ["9lives", "a.b.c", "loop", "a\"b", ".."] {
        aipo(&["new", name]).fails(2, "cannot name a package");
    }
    let project = Project::with(&[("shop/aipo.toml", "mine")]);
    project.run(&["new", "shop"]).fails(2, "cannot create 'shop'");
    assert_eq!(project.read("shop/aipo.toml"), "mine");
}

#[test]
fn a_path_dependency_is_imported_by_name() {
    let project = Project::with(&[]);
    project.run(&["new", "demo.shop"]);
    project.run(&["new", "demo.money"]);
    project.write("demo.shop/a.aipo", "import demo.money\nio.println(money.greeting(\"cash\"))");
    let manifest = project.read("demo.shop/aipo.toml");
    let depend_on = |version: &str| {
        let dependency = format!("\"demo.money\" = {{ path = \"../demo.money\", version = \"{version}\" }}");
        project.write("demo.shop/aipo.toml", manifest.clone() + &dependency);
        project.run(&["run", "demo.shop/a.aipo"])
    };
    depend_on("0.1.0").succeeds("Hello, cash!\n");
    depend_on("2.0.0").fails(1, "AIPO_PKG_RESOLUTION");
}
