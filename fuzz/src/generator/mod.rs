//! Generates valid, terminating programs from a seed.
//!
//! A program declares some types, variables and functions, then runs a block of statements for a
//! number of rounds, which it counts in `tick`. Values that depend on `tick` change their kind, or
//! leave their range, only after the code has become hot.

mod context;
mod declarations;
mod rules;
mod writer;

use crate::Case;
use context::Abilities;
use writer::{Variable, Writer};

const COMMON: [&str; 6] = ["Int", "Int", "Int", "Float", "Num", "List(Int)"];
const OPTIONAL: [&str; 18] = [
    "Str",
    "Str",
    "Bool",
    "Any",
    "Any",
    "Num",
    "Float",
    "Bytes",
    "Fn(Int)",
    "Fn(Str)",
    "List(Float)",
    "List(Num)",
    "List(Str)",
    "List(Any)",
    "List(List(Int))",
    "Dict(Int)",
    "Dict(List(Int))",
    "Set(Int)",
];

pub fn generate(seed: u64) -> Case {
    let mut writer = Writer::new(fastrand::Rng::with_seed(seed));
    // Each program leaves features out, so that those it keeps meet more often.
    writer.storable.extend(COMMON.map(String::from));
    let share = writer.pick(&[10, 30, 60]);
    for ty in OPTIONAL {
        let is_kept = writer.chance(share);
        writer.storable.extend(is_kept.then(|| ty.to_owned()));
    }
    let mut abilities =
        Abilities::RAISE | Abilities::RESIZE | Abilities::CALL | Abilities::INDIRECT | Abilities::HAZARD;
    abilities.set(Abilities::SUSPEND, writer.chance(35));
    writer.hazards = writer.pick(&[0, 0, 1, 2, 3]);
    writer.rounds = writer.pick(&[3, 8, 8, 16, 16, 40]);

    writer.text +=
        "var tick = 0\nvar checksum = 0\nvar drift = 0.0\ninterface Probing { probe(n) }\nrandom.seed(1)\n";
    let mut module = None;
    if writer.chance(15) {
        let names = declare(&mut writer, abilities);
        module = Some(format!(
            "{}export tick, checksum, drift, {}\n",
            std::mem::take(&mut writer.text),
            names.join(", ")
        ));
        writer.text += Case::IMPORT;
    }
    declare(&mut writer, abilities);
    rounds(&mut writer, abilities);
    Case { main: writer.text, module }
}

/// Gives the names that it declares.
fn declare(writer: &mut Writer, abilities: Abilities) -> Vec<String> {
    (0..writer.rng.u32(2..=7))
        .map(|_| match writer.rng.u32(..11) {
            10 => writer.vector(),
            0..2 => writer.structure(abilities),
            2 => writer.enumeration(),
            3..6 => writer.global(abilities),
            _ => writer.function(abilities, None),
        })
        .collect()
}

fn rounds(writer: &mut Writer, abilities: Abilities) {
    let globals: Vec<String> =
        writer.variables.iter().map(|Variable { name, .. }| format!(", {name}")).collect();
    let state = format!("io.println([checksum, drift{}])", globals.concat());
    let (count, length) = (writer.rounds, writer.pick(&[300, 800, 2000]));
    let context = writer.start(abilities - Abilities::RAISE, 24_000 / count, length);
    let round = writer
        .pick(&["$block;$block", "attempt `+raise`{;$block;$block;} failed e {;io.println(e.message);}"]);
    let (first, second) = (writer.storable_type(), writer.storable_type());
    let locals = format!("var ^!x:{first} = ${first};var ^!y:{second} = ${second}");
    let program = match writer.rng.u32(..3) {
        0 => format!("{locals};repeat {count} {{;tick += 1;{round};}};io.println($locals)"),
        1 => format!(
            "fn main() {{;{locals};while tick < {count} {{;tick += 1;{round};}};io.println($locals);}};main()"
        ),
        _ => format!(
            "fn round() {{;{locals};{round};io.println($locals);}};repeat {count} {{;tick += 1;round();}}"
        ),
    };
    writer.write(&program, context);
    if abilities.contains(Abilities::SUSPEND) {
        writer.text += "task.sleep(100)\n";
    }
    writer.write(&state, context);
}
