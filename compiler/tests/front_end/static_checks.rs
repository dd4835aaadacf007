//! Each static check, with the nearest programs that it must let through.

use crate::check;

const TYPES: &str = "
    struct Pt { x: Int, var y }
    Pt:norm(scale: Float = 1.0) { return self.x }
    enum Shape { Dot, Box(w: Int, Int), Disc { r } }
    Shape:area() { return 0 }
    fn add(a, b: Int = 1) { return a + b }";

#[test]
fn names_are_visible_where_they_should_be() {
    check(
        "",
        "
        nope ==> UNKNOWN_NAME
        nope = 1 ==> UNKNOWN_NAME
        self.x ==> UNKNOWN_NAME
        f(); fn f() {}
        fn f() { return late }; let late = 1
        let f = () => late; let late = 1
        io.println(late); let late = 1 ==> UNKNOWN_NAME
        len([]); let len = 1 ==> UNKNOWN_NAME
        let x = x ==> UNKNOWN_NAME
        let x = 1; if true { let x = x }
        if true { let x = 1 }; x ==> UNKNOWN_NAME
        if true then let x = 1; x ==> UNKNOWN_NAME
        await do { let x = 1 }; x
        fn f() { await do { let x = 1 }; x }
        fn f() { g(); fn g() {} } ==> UNKNOWN_NAME
        fn f() { fn g() { g() }; g() }
        fn f(a, b = a) {}
        fn f(a = b, b = 1) {} ==> UNKNOWN_NAME
        struct S { a, b = a } ==> UNKNOWN_NAME
        struct S { a = later }; let later = 1
        fn f(x: Unknown) -> Other? {}
        Sequence ==> UNKNOWN_NAME
        1 is Sequence or 1 is Task or 1 is Function
        1 is Failure ==> UNKNOWN_NAME
        Rng ==> UNKNOWN_NAME
        Pattern ==> UNKNOWN_NAME
        Date ==> UNKNOWN_NAME
        TimeOfDay ==> UNKNOWN_NAME
        DateTime ==> UNKNOWN_NAME
        Match ==> UNKNOWN_NAME
        Channel ==> UNKNOWN_NAME
        print ==> UNKNOWN_NAME
        min ==> UNKNOWN_NAME
        max ==> UNKNOWN_NAME
        assert ==> UNKNOWN_NAME
        __fault(1, 2) ==> UNKNOWN_NAME
        __absent ==> UNKNOWN_NAME
        interface I {}; let i = I ==> UNKNOWN_NAME",
    );
}

#[test]
fn a_scope_declares_a_name_once() {
    check(
        "",
        "
        let a = 1; var a = 2 ==> REDECLARED_IN_SCOPE
        fn a() {}; struct a {} ==> REDECLARED_IN_SCOPE
        let a = 1; fn a() {} ==> REDECLARED_IN_SCOPE
        let [a, a] = [] ==> REDECLARED_IN_SCOPE
        fn f(a, a) {} ==> REDECLARED_IN_SCOPE
        fn f(a) { let a = 1 } ==> REDECLARED_IN_SCOPE
        fn f(a) { if true { let a = 1 } }
        fn f() { fn g(g) {} }
        each a, a in [] {} ==> REDECLARED_IN_SCOPE
        each a in [] { let a = 1 } ==> REDECLARED_IN_SCOPE
        attempt {} failed e { let e = 1 } ==> REDECLARED_IN_SCOPE
        match 1 { when {a} { let a = 1 } } ==> REDECLARED_IN_SCOPE
        match 1 { when {a}, {a, b} {} }
        match 1 { when {a}, {b, b} {} } ==> REDECLARED_IN_SCOPE
        fn f(_, _) { let _ = 1; let _ = 2; each _, _ in [] {} }
        struct S { a, a } ==> REDECLARED_IN_SCOPE
        enum E { A, A } ==> REDECLARED_IN_SCOPE
        struct S {}; S:m() {}; S:m() {} ==> REDECLARED_IN_SCOPE
        let len = 1; let io = 2; struct List {}",
    );
}

#[test]
fn only_what_is_mutable_is_assigned() {
    check(
        TYPES,
        "
        let a = 1; a = 2 ==> READONLY_MUTATION
        fn f(a) { a += 1 } ==> READONLY_MUTATION
        fn f(var a) { a += 1 }
        each a in [] { a = 1 } ==> READONLY_MUTATION
        repeat 1 as i { i = 1 } ==> READONLY_MUTATION
        attempt {} failed e { e = 1 } ==> READONLY_MUTATION
        add = 1 ==> READONLY_MUTATION
        len = 1 ==> READONLY_MUTATION
        math = 1 ==> READONLY_MUTATION
        fn f(p, xs) { p.x = 1; xs[0] = 1 }
        Pt:m() { self.y = 1 } ==> READONLY_MUTATION
        Pt:m() { self.y[0].z = 1 } ==> READONLY_MUTATION
        Pt:m() { let f = fn () { self.y = 1 } } ==> READONLY_MUTATION
        Pt:m() { self.y.add(1) }
        Pt:m(var self) { self.y = 1 }
        Pt:m(var self) { self.x = 1 } ==> FIXED_REASSIGN
        Pt:init() { self.x = 1 }
        Pt:init(other: Pt) { other.x = 1 } ==> FIXED_REASSIGN
        let p = Pt{}; p.x += 1 ==> FIXED_REASSIGN
        let p = Pt{}; p.unknown = 1
        let p = Pt{} with {x: 1} ==> READONLY_MUTATION
        let p = Pt{} with {z: 1} ==> UNKNOWN_NAME
        let p = Pt{} with {y: 1, y: 2} ==> DUPLICATE_NAMED_ARG
        let p = Pt{}; let q = p with {x: 1, z: 1}",
    );
}

#[test]
fn a_known_type_has_only_its_members() {
    check(
        TYPES,
        r#"
        let p = Pt{}; p.z ==> UNKNOWN_NAME
        let p = Pt{}; p.z() ==> UNKNOWN_NAME
        let p = Pt{}; p.x; p.y(); p.norm
        Pt{}.message
        var p = Pt{}; p.z ==> UNKNOWN_NAME
        var p = Pt{}; p.z; p = 1
        var p = Pt{}; p.z; fn f() { p = 1 }
        var p = Pt{}; p.z; fn f(var p) { p = 1 } ==> UNKNOWN_NAME
        fn f() { p.z }; let p = Pt{} ==> UNKNOWN_NAME
        Pt:m() { self.z } ==> UNKNOWN_NAME
        Pt:invariant { self.z } ==> UNKNOWN_NAME
        fn f(p: Pt) { p.z } ==> UNKNOWN_NAME
        fn f(p: Pt?) { p.z }
        fn f(p: Pt?) { if p != none { p.z } } ==> UNKNOWN_NAME
        fn f(p: Pt?) { if some(p) { p.z } } ==> UNKNOWN_NAME
        fn f(p) { if false {} elif p is Pt { p.z } } ==> UNKNOWN_NAME
        fn f(p) { if p is Pt {} else { p.z } }
        fn f(p) { if p is Pt and true { p.z } }
        fn f(p) { if p is Pt? { p.z } }
        fn f(s) { match s { when Shape.Disc { s.w; 1 } else {} } } ==> UNKNOWN_NAME
        fn f(s) { match s { when Shape.Disc { s.r; s.area() } else {} } }
        fn f(s) { match s { when Shape.Disc, Shape.Box { s.w; 1 } else {} } }
        Shape:m() { self.w }
        [].push(1) ==> UNKNOWN_NAME
        let s = "a"; s.nope ==> UNKNOWN_NAME
        let s = f"{1}"; s.nope
        let d = {}; d.nope
        math.nope
        Shape.Nope ==> UNKNOWN_NAME
        Shape.area(Shape.Dot)"#,
    );
}

#[test]
fn known_callees_get_fitting_arguments() {
    check(
        TYPES,
        "
        add() ==> ARITY_MISMATCH
        add(1, 2, 3) ==> ARITY_MISMATCH
        1 |> add(2, 3) ==> ARITY_MISMATCH
        add(1, 2) do {} ==> ARITY_MISMATCH
        1 |> add
        add(b = 2) ==> ARITY_MISMATCH
        add(1, c = 2) ==> NAMED_ARG_UNKNOWN
        add(1, a = 2) ==> DUPLICATE_NAMED_ARG
        add(a = 1, 2)
        let f = add; f(); f(c = 1)
        let f = add; f(a = 1, a = 2) ==> DUPLICATE_NAMED_ARG
        fn f() { fn g(a) {}; g(); g(1, 2) }
        fn f() { fn g(a) {}; g(b = 1) } ==> NAMED_ARG_UNKNOWN
        len() ==> ARITY_MISMATCH
        len(anything = [])
        math.sqrt(); Int(); io.println(1, 2)
        [].add() ==> ARITY_MISMATCH
        let p = Pt{}; p.norm(1.0, 2) ==> ARITY_MISMATCH
        Shape.Box(1) ==> ARITY_MISMATCH
        Shape.Dot() ==> ARITY_MISMATCH
        Shape.Disc(1) ==> ARITY_MISMATCH
        Shape.Disc ==> ARITY_MISMATCH
        Shape.Box; 1 is Shape.Disc
        match 1 { when Shape.Box(a, b, c) {} else {} } ==> ARITY_MISMATCH
        match 1 { when Shape.Disc {d} {} else {} } ==> UNKNOWN_NAME
        match 1 { when Shape.Nope {} else {} } ==> UNKNOWN_NAME
        match 1 { when Nope.Dot {} else {} } ==> UNKNOWN_NAME",
    );
}

#[test]
fn constructions_name_fields_or_parameters() {
    check(
        TYPES,
        "
        Pt{z: 1} ==> UNKNOWN_NAME
        Pt{x: 1, x: 2} ==> DUPLICATE_NAMED_ARG
        Pt{1, x: 2} ==> DUPLICATE_NAMED_ARG
        Pt{1, 2, 3}
        Pt:init(z) {}; Pt{z: 1, y: 2}
        Pt:init(z) {}; Pt{}
        Pt:init(z) {}; Pt{1, z: 2} ==> DUPLICATE_NAMED_ARG
        Shape{} ==> UNKNOWN_NAME
        let T = Pt; T{} ==> UNKNOWN_NAME
        List{} ==> UNKNOWN_NAME",
    );
}

#[test]
fn methods_and_hooks_need_a_type() {
    check(
        TYPES,
        "
        Nope:m() {} ==> UNKNOWN_NAME
        List:m() {} ==> UNKNOWN_NAME
        Pt::[add] ==> UNKNOWN_NAME
        fn m(self) {}; Pt::[m]; Pt{}.m(); m(1)
        Pt:init() {}; Pt:init() {} ==> HOOK_DUPLICADO
        Pt:invariant { true }; impl Pt { invariant { true } } ==> HOOK_DUPLICADO
        Pt:invariant {} ==> HOOK_VAZIO
        Pt:validate() {} ==> NOME_DE_HOOK
        impl Pt { fn make() {} }; Pt.make()
        impl Pt { fn make() {} }; let p = Pt{}; p.make() ==> UNKNOWN_NAME",
    );
}

#[test]
fn literals_of_the_wrong_kind_are_refused() {
    check(
        TYPES,
        r#"
        add(1, "a") ==> CONTRACT_VIOLATION_STATIC
        add(1, b = none) ==> CONTRACT_VIOLATION_STATIC
        add(1, -1.5); add(1, []); add(1, f"{1}")
        let p = Pt{}; p.norm(3) ==> CONTRACT_VIOLATION_STATIC
        fn f(n: Int) {}; "a" |> f ==> CONTRACT_VIOLATION_STATIC
        fn f(p: Pt, g: Function, u: Unknown, n: Int?) {}; f(1, 1, 1, none)
        fn f(p: Pt) {}; f(none) ==> CONTRACT_VIOLATION_STATIC
        fn f(s: Sequence) {}; f(1) ==> CONTRACT_VIOLATION_STATIC
        fn f() -> Byte { return 3 } ==> CONTRACT_VIOLATION_STATIC
        Pt{x: "a"} ==> CONTRACT_VIOLATION_STATIC
        Pt{"a"}
        Pt:init(x: String) {}; Pt{x: "a"}
        Shape.Box(1, "a") ==> CONTRACT_VIOLATION_STATIC
        "a".split(1)
        if 1 {} ==> NON_BOOL_CONDITION
        if true {} elif "a" {} ==> NON_BOOL_CONDITION
        while none {} ==> NON_BOOL_CONDITION
        match 1 { when 1 if 0 {} } ==> NON_BOOL_CONDITION
        not 1 or true and 2 ==> NON_BOOL_CONDITION NON_BOOL_CONDITION
        let x = if 1 then 2 else 3
        if -1 {}
        9007199254740992; 1e999"#,
    );
}

#[test]
fn a_function_with_a_result_always_gives_one() {
    check(
        TYPES,
        "
        fn f(c) { if c { return 1 }; return } ==> RETURN_VALUE_MISMATCH
        fn f(c) { if c { return 1 } } ==> PATH_MISSING_RETURN_VALUE
        Pt:m(c) { if c { return 1 } } ==> PATH_MISSING_RETURN_VALUE
        fn f() -> Int {}
        fn f(c) { if c { return fail(1) }; return }
        fn f() { return 1; return }
        fn f(c) { if c { return 1 } elif c {} else { fail 1 } }
        fn f() { loop { return 1 } }
        fn f() { while true { return 1 } } ==> PATH_MISSING_RETURN_VALUE
        fn f() { attempt { return 1 } failed {} } ==> PATH_MISSING_RETURN_VALUE
        fn f() { attempt { return 1 } failed { return 2 } }
        fn f() { await do { return 1 } }
        fn f(s) { match s { when 1 { return 1 } } } ==> PATH_MISSING_RETURN_VALUE
        fn f(s) { match s { when Shape.Dot, Shape.Box, Shape.Disc { return 1 } } }
        let f = fn (c) { if c { return 1 } }
        fn f() { fn g(c) { if c { return 1 } } }",
    );
}

#[test]
fn a_match_covers_its_enums() {
    check(
        TYPES,
        "
        match 1 { when Shape.Dot {} } ==> NON_EXHAUSTIVE_MATCH
        match 1 { when Shape.Dot {} else {} }
        match 1 { when Shape.Dot if false {} when Shape.Box, Shape.Disc {} }
        enum E { A }; match 1 { when E.A, Shape.Dot {} } ==> NON_EXHAUSTIVE_MATCH
        match 1 { when 2 {} }",
    );
}

#[test]
fn declared_conformance_is_checked() {
    check(
        "interface I { m(var self, a: Int, b = 1) -> Int? }; #!satisfies I; struct S {}",
        "
        S:m(var self, x: Int, y: Int = 2, z = 3) -> Int? {}
        S:other() {} ==> UNKNOWN_NAME
        S:m(var self, a: Int) -> Int? {} ==> ARITY_MISMATCH
        S:m(var self, a: Int, b) -> Int? {} ==> ARITY_MISMATCH
        S:m(a: Int, b = 1) -> Int? {} ==> CONTRACT_VIOLATION_STATIC
        async S:m(var self, a: Int, b = 1) -> Int? {} ==> CONTRACT_VIOLATION_STATIC
        S:m(var self, a, b = 1) -> Int? {} ==> CONTRACT_VIOLATION_STATIC
        S:m(var self, a: Int, b = 1) -> Int {} ==> CONTRACT_VIOLATION_STATIC",
    );
    check(
        "interface I { m() }; enum E { A }",
        "
        E:m(var self) {}; satisfy E: I
        satisfy E: I ==> UNKNOWN_NAME
        satisfy E: Nope ==> UNKNOWN_NAME
        satisfy Nope: I ==> UNKNOWN_NAME",
    );
}

#[test]
fn tasks_are_awaited_in_the_right_places() {
    check(
        "async fn job() {}; struct W {}; async W:work() {}",
        "
        await job(); let a = (await job()); var b = 1; b += await job(); let f = () => await job()
        let a = await job() or_else 1
        len(await job()) ==> AWAIT_IN_SUBEXPRESSION
        if await job() {} ==> AWAIT_IN_SUBEXPRESSION
        let a = 1 + await job() ==> AWAIT_IN_SUBEXPRESSION
        await 1 ==> CONTRACT_VIOLATION_STATIC
        job() ==> FORGOTTEN_TASK
        task.spawn(job, []) ==> FORGOTTEN_TASK
        let t = task; task.spawn(job, []) ==> FORGOTTEN_TASK
        let w = W{}; w.work() ==> FORGOTTEN_TASK
        fn f() { async fn g() {}; g() } ==> FORGOTTEN_TASK
        let _ = job(); let j = job; j(); task.all([]); task.group().spawn(job, [])
        await do { job(); if true { job() } }
        await do { let f = fn () { job() } } ==> FORGOTTEN_TASK
        await do { if true { await do {} } } ==> NESTED_AWAIT_DO
        await do { let f = fn () { await do {} } }",
    );
}

#[test]
fn warnings() {
    check(
        "",
        r#"
        #!deprecated("use g"); fn f() {}; f(); let g = f; g() ==> DEPRECATED
        #!deprecated; struct S {}; S{} ==> DEPRECATED
        struct S {}; #!deprecated; S:m() {}; let s = S{}; s.m() ==> DEPRECATED
        #!todo; enum E {} ==> TODO
        #!unknown; fn f() {}
        attempt {} failed e { io.println(e) } ==> FAILURE_DISPLAYED
        attempt {} failed e { f"{e}" } ==> FAILURE_DISPLAYED
        attempt {} failed e { io.println(e.message) }"#,
    );
}
