//! Fuel and memory limits, and programs of extreme size or depth.

use crate::project::{ENGINES, NATIVE_ENGINES, Project, aipo};

#[test]
fn fuel_stops_every_tier_at_the_same_point() {
    let program = "fn twice(n) { return [n].map(x => x * 2)[0] }
        attempt { each n in 0..1000000 { if twice(n) % 1000 == 0 then io.println(n) } } failed {}";
    let interpreted = aipo(&["run", "--no-jit", "--fuel=300001", "-e", program]);
    interpreted.fails(1, "AIPO_RT_OUT_OF_FUEL");
    for engine in ["--jit", "--jit-threshold=0", "--jit-threshold=3"] {
        assert_eq!(aipo(&["run", engine, "--fuel=300001", "-e", program]), interpreted, "{engine}");
    }
}

#[test]
fn the_memory_limit_stops_growth_but_not_garbage() {
    let hogs = [
        "let xs = [] loop { xs.add([1]) }",
        "var s = \"ab\" loop { s += s }",
        "let d = {} each n in 0..5000000 { d[n] = n }",
        "async fn nap() { task.sleep(9) } loop { let _ = nap() }",
        "fn deep(n) { return deep(\"x\".repeat(1000)) + n } deep(\"\")",
        "let big = \"ab\".repeat(50000000)",
        "let big = [1].repeat(50000000)",
        "let big = Bytes(60000000)",
        &format!("var s = \"ab\" {}", "s += s ".repeat(40)),
    ];
    for engine in NATIVE_ENGINES {
        for hog in hogs {
            let ran = aipo(&["run", engine, "--max-memory=8M", "-e", hog]);
            assert!(
                ran.status == 1 && ran.stderr.contains("AIPO_RT_OUT_OF_MEMORY"),
                "{engine} {hog}: {ran:?}"
            );
        }
        aipo(&["run", engine, "--max-memory=8M", "-e", "repeat 300000 { let a = [] a.add([a, 1, 2, 3]) }"])
            .succeeds("");
    }
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn gives_on_every_engine(program: &str, stdout: &str) {
    let project = Project::with(&[("a.aipo", program)]);
    for engine in ENGINES {
        let ran = project.run(&["run", engine, "a.aipo"]);
        assert!(ran.status == 0 && ran.stdout == stdout, "{engine}: {ran:?}");
    }
}

#[test]
fn an_expression_of_200_000_terms() {
    gives_on_every_engine(&format!("var a = 1\nio.println(a{})", " + a".repeat(199_999)), "200000\n");
}

#[test]
fn a_chain_of_50_000_calls() {
    let counter = "struct C { n }\nC:next() { return C{ n: self.n + 1 } }";
    gives_on_every_engine(
        &format!("{counter}\nio.println(C{{ n: 0 }}{}.n)", ".next()".repeat(50_000)),
        "50000\n",
    );
}

#[test]
fn a_file_of_100_000_lines() {
    gives_on_every_engine(&format!("var a = 0\n{}io.println(a)", "a += 1\n".repeat(100_000)), "100000\n");
}

#[test]
fn a_literal_of_100_000_elements() {
    gives_on_every_engine(&format!("io.println([{}].sum())", "1, ".repeat(100_000)), "100000\n");
}

#[test]
fn a_hot_function_with_5000_locals_or_arms() {
    let run_hot = "var sum = 0\nrepeat 2000 as n { sum += f(n) }\nio.println(sum)";
    let locals = numbered(5000, |n| format!("let v{} = v{n} + 1\n", n + 1));
    gives_on_every_engine(&format!("fn f(v0) {{\n{locals}return v5000 }}\n{run_hot}"), "11999000\n");
    let arms = numbered(5000, |n| format!(" elif n == {n} {{ return {n} }}"));
    gives_on_every_engine(&format!("fn f(n) {{ if n < 0 {{}}{arms}\nreturn 0 }}\n{run_hot}"), "1999000\n");
}

#[test]
fn a_linked_list_of_a_million_survives_collection() {
    let program = "struct Node { next }\nvar head = none\nrepeat 1000000 { head = Node{ next: head } }
        var length = 0\nwhile head != none { head = head.next length += [1].len() }\nio.println(length)";
    gives_on_every_engine(program, "1000000\n");
}

#[test]
fn data_100_000_deep_gives_one_answer_on_every_engine() {
    let nest = "fn nest() { var v = [] repeat 100000 { v = [v] } return v }\n";
    for operation in
        ["String(nest()).len()", "nest() == nest()", "{ nest(): 1 }.len()", "json.stringify(nest()).len()"]
    {
        let program = format!("{nest}io.println({operation})");
        let [first, others @ ..] = ENGINES.map(|engine| aipo(&["run", engine, "-e", &program]));
        assert!(first.status == 0 || first.stderr.contains("AIPO_RT_OVERFLOW"), "{first:?}");
        others.iter().for_each(|other| assert_eq!(*other, first));
    }
}

#[test]
fn the_deepest_source_that_is_allowed_runs() {
    let value = format!("{}1{}", "[(".repeat(63), ")][0]".repeat(63));
    gives_on_every_engine(
        &format!("{}io.println({value}){}", "repeat 1 { ".repeat(64), "}".repeat(64)),
        "1\n",
    );
}

#[test]
fn constant_time_operations_do_not_slow_down_with_size() {
    let results = "add, remove_last: [none, 299999]\nremove_first, remove_at(0): [none, 200001]\nDict: 299999\n\
                   Set: [true, none, false, 300000]\n+=: 3200001\nf-strings that start with a long text: 3200001\n\
                   len, s[i]: 😀\nsleep: [none, 200001]\n";
    gives_on_every_engine(include_str!("costs.aipo"), results);
}

#[test]
#[ignore = "takes gigabytes"]
fn results_at_the_length_limit_are_made_or_refused() {
    for (value, all_refuse) in [
        ("(0..9007199254740991).flat_map(x => [x, x, x, x, x, x, x, x])", true),
        (r#""ß".repeat(60000001).upper()"#, true),
        (r#"string.repr("\n".repeat(70000000))"#, true),
        (r#""a".repeat(120000000).code_points()"#, false),
        (r#""a".repeat(120000000).split("a", 119999999)"#, false),
    ] {
        for engine in ["--no-jit", "--jit", "--js"] {
            let ran = aipo(&["run", engine, "-e", &format!("io.println(len({value}))")]);
            if all_refuse || engine == "--js" {
                ran.fails(1, "AIPO_RT_OVERFLOW");
            } else {
                ran.succeeds("120000000\n");
            }
        }
    }
}
