//! Finding modules, and what they show to those that import them.

use crate::check_with;

const FILES: &[(&str, &str)] = &[
    (
        "app/geo.aipo",
        "export area, Box, count, unit, nothing\nfn area(b) {}\nfn secret() {}\nstruct Box { w }\nvar count = 0\nlet unit = 1\nenum Side { Left }\ninterface Sized {}",
    ),
    ("app/other.aipo", "export area\nfn area() {}"),
    ("app/facade.aipo", "import geo: area\nexport area"),
    ("app/nested/deep.aipo", "import sibling\nexport depth\nlet depth = near"),
    ("app/nested/sibling.aipo", "export near\nlet near = 1"),
    ("app/dotted.name.aipo", "export dot\nlet dot = 1"),
    ("app/ping.aipo", "import pong"),
    ("app/pong.aipo", "import ping"),
    ("app/back.aipo", "import main"),
    ("app/main.aipo", "import back"),
    ("app/broken.aipo", "let = 1"),
];

#[test]
fn modules_are_found_beside_the_importer() {
    check_with(
        FILES,
        "",
        "
        import nested.deep; deep.depth
        import dotted.name; name.dot
        import sibling ==> UNKNOWN_MODULE
        import math ==> UNKNOWN_MODULE
        import nope; unreported ==> UNKNOWN_MODULE
        import ping ==> IMPORT_CYCLE
        import back ==> IMPORT_CYCLE
        import broken; unreported ==> PARSE_UNEXPECTED_TOKEN",
    );
}

#[test]
fn imports_bind_public_names() {
    check_with(
        FILES,
        "",
        "
        import geo; geo.area(b = geo.Box{w: 1}); 1 is geo.Box; geo.Side.Left; geo.count += 1
        import geo as g: Box; g.area(Box{})
        import geo as g; geo.area(1) ==> UNKNOWN_NAME
        import geo: Side, Sized; geo.area(1) ==> UNKNOWN_NAME
        import geo; let g = geo ==> UNKNOWN_NAME
        import geo; geo.area() ==> ARITY_MISMATCH
        import geo; geo.unit = 2 ==> READONLY_MUTATION
        import geo; geo.secret() ==> EXPORT_UNKNOWN
        import geo: nothing ==> EXPORT_UNKNOWN
        import geo; match 1 { when geo.Side.Left {} }
        import geo: Box; Box:grow() {}; Box{}.grow()
        import geo: area; import facade: area; import geo; import geo
        import geo: area; import other: area ==> REDECLARED_IN_SCOPE
        import geo: area; fn area() {}; area()",
    );
}

#[test]
fn a_public_name_resolves_if_only_one_import_has_it() {
    check_with(
        FILES,
        "",
        "
        import geo; area(1)
        import facade; area(1); unit
        import geo; secret() ==> UNKNOWN_NAME
        import geo; import other; area(1) ==> UNKNOWN_NAME",
    );
}
