//! Conversions through serde, and handles.

use std::collections::BTreeMap;

use aipo::{Error, Handle, Runtime};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::on_every_tier;

#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Shape {
    Dot,
    Scaled(Box<Shape>),
    Named(Option<String>),
    Line(i64, i64),
    Disc { r: f64 },
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Scene {
    title: String,
    initial: char,
    shapes: Vec<Shape>,
    layers: BTreeMap<i32, (bool, Option<u8>)>,
}

#[test]
fn data_survives_a_round_trip() {
    let shapes = vec![
        Shape::Scaled(Box::new(Shape::Dot)),
        Shape::Named(None),
        Shape::Line(-1, 2),
        Shape::Disc { r: 1e308 },
    ];
    let layers = BTreeMap::from([(-1, (true, None)), (2, (false, Some(255)))]);
    let scene = Scene { title: "São Paulo 東京".to_owned(), initial: '🦀', shapes, layers };
    on_every_tier("fn same(v) { return v }\nfn radius(scene) { return scene.shapes[3].Disc.r }", |runtime| {
        assert_eq!(runtime.call::<Scene>("same", (&scene,)).unwrap(), scene);
        assert_eq!(runtime.call::<f64>("radius", (&scene,)).unwrap(), 1e308);
        assert_eq!(runtime.call::<String>("same", ("n\u{303}",)).unwrap(), "ñ");
    });
}

#[test]
fn aipo_types_are_read_by_their_shape() {
    let mut runtime = Runtime::default();
    runtime
        .load(
            "a.aipo",
            "enum S { Dot, Scaled(S), Named(String?), Line(a: Int, b: Int), Disc { r } }\nstruct P { x }",
        )
        .unwrap();
    assert_eq!(
        runtime.eval::<Vec<Shape>>("[S.Scaled(S.Dot), S.Named(none), S.Line(1, 2), S.Disc{ r: 3 }]").unwrap(),
        [Shape::Scaled(Box::new(Shape::Dot)), Shape::Named(None), Shape::Line(1, 2), Shape::Disc { r: 3.0 }]
    );
    assert_eq!(
        runtime.eval::<serde_json::Value>("[P{ x: Byte(1) }, S.Scaled(S.Dot), Set([2]), 1..3]").unwrap(),
        json!([{ "x": 1 }, { "Scaled": "Dot" }, [2], { "start": 1, "end": 3 }])
    );
    assert_eq!(runtime.eval::<Vec<u8>>("Bytes(2)").unwrap(), [0, 0]);
}

#[test]
fn what_does_not_fit_is_an_error() {
    let mut runtime = Runtime::default();
    assert!(
        runtime.hold(1_u64 << 53).is_err()
            && runtime.hold(u128::MAX).is_err()
            && runtime.hold(f64::NAN).is_err()
    );
    assert!(runtime.eval::<u8>("256").is_err() && runtime.eval::<i64>("1.5").is_err());
    for (source, complaint) in [
        ("[len]", "a Function cannot be copied"),
        ("let a = [] a.add([a]) a", "more than 128 deep"),
        ("var v = \"x\".repeat(1000000) repeat 60 { v = [v, v] } v", "too large"),
    ] {
        let error = runtime.eval::<serde_json::Value>(source).unwrap_err();
        assert!(matches!(error, Error::Conversion(_)) && error.to_string().contains(complaint), "{error}");
    }
}

#[test]
fn a_handle_keeps_its_value_and_its_identity() {
    on_every_tier("fn grow(xs) { xs.add(f\"item {xs.len()}\") repeat 300 { [0].repeat(999) } }", |runtime| {
        let list = runtime.hold(["first item"]).unwrap();
        runtime.call::<()>("grow", (&list,)).unwrap();
        runtime.eval::<()>("grow([])").unwrap();
        assert_eq!(runtime.read::<Vec<String>>(&list).unwrap(), ["first item", "item 1"]);
    });
}

#[test]
fn a_handle_cannot_cross_runtimes_and_may_outlive_its_own() {
    let (mut first, mut second) = (Runtime::default(), Runtime::default());
    let function: Handle = first.eval("let xs = [1]\n() => xs").unwrap();
    drop(first);
    assert_eq!(format!("{function:?}"), "Handle(Function)");
    let error = second.call::<()>(&function, ()).unwrap_err();
    assert_eq!(error.to_string(), "the handle belongs to another runtime");
    assert!(second.hold(&function).is_err() && second.repr(&function).is_err());
}
