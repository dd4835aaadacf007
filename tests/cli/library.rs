//! Bad arguments to library functions. A fault ends only its own test under `aipo test`, so one run
//! meets them all. `tests/programs/` has the rest, and the right values.

use crate::project::{ENGINES, Project};

const WRONG_KINDS: &str = r#"
    Set().intersection([1]); Set().difference([1]); encoding.utf8_encode(1); encoding.utf8_decode("a")
    math.sign("1"); math.max(1, "2"); math.ceil(none); math.truncate("1"); math.cos([]); math.tan(true)
    math.atan("1"); math.atan2(1, "2"); math.rad("1"); math.bit_or(1.0, 1); math.bit_xor(1, 1.0)
    math.mul32(1, "2"); math.bit_not(1.5); math.shl(1, 1.0); math.shr(1.0, 1); math.popcount("1")
    random.exponential("1"); random.create(1).exponential("1"); time.parse_datetime(1)
    regex.compile("a").find_all(1); regex.compile("a").captures_all(1); sh.env(1); testing.test(1, () => 1)
    "a".starts_with(1); "a".ends_with(1); "a".rfind(1); [1, "a"].min_by(x => x); [1].find_by(x => 1)
    Bytes(8).read_f32_le("0"); Bytes(8).write_i16_le(0, 1.0); Bytes(8).write_f64_le(0, "1")"#;

const PAST_THE_END: &str = "
    Bytes(1).read_i8(1); Bytes(2).read_u16_le(1); Bytes(2).read_u16_be(1); Bytes(2).read_i16_le(1)
    Bytes(2).read_i16_be(1); Bytes(4).read_u32_le(1); Bytes(4).read_u32_be(1); Bytes(4).read_i32_le(1)
    Bytes(4).read_i32_be(1); Bytes(8).read_u64_be(1); Bytes(8).read_i64_le(1); Bytes(8).read_f64_le(1)
    Bytes(8).read_f64_be(1); Bytes(2).write_i16_be(1, 0); binary.write_u16_be(Bytes(2), 1, 0)
    Bytes(4).write_u32_le(1, 0); Bytes(4).write_u32_be(1, 0); Bytes(4).write_i32_le(1, 0)
    Bytes(4).write_i32_be(1, 0); Bytes(8).write_i64_le(1, 0); Bytes(8).write_i64_be(1, 0)
    Bytes(4).write_f32_le(1, 0); Bytes(4).write_f32_be(1, 0); Bytes(8).write_f64_be(1, 0); [].min_by(x => x)";

const TOO_LARGE: &str = r#"
    "a".pad_start(9007199254740991); "a".pad_end(9007199254740991); (0..9007199254740991).step(2)
    (0..9007199254740991).reverse(); (0..9007199254740991).map(x => x); [1].lazy().zip(0..9007199254740991)"#;

fn assert_each_faults(calls: &str, code: &str) {
    let calls: Vec<&str> = calls.trim().split([';', '\n']).map(str::trim).collect();
    let tests: String = calls
        .iter()
        .enumerate()
        .map(|(number, call)| format!("test(\"{number}\", () => {call})\n"))
        .collect();
    let project = Project::with(&[("calls.aipo", &tests)]);
    for engine in ENGINES {
        let ran = project.run(&["test", engine, "calls.aipo"]);
        for (number, call) in calls.iter().enumerate() {
            let mut report =
                ran.stdout.lines().skip_while(|line| !line.starts_with(&format!("test {number} ")));
            let reason = report.nth(1).unwrap_or(&ran.stderr);
            assert!(reason.contains(code), "{engine} {call}: {reason}");
        }
    }
}

#[test]
fn a_wrong_kind_is_a_mismatch() {
    assert_each_faults(WRONG_KINDS, "AIPO_RT_TYPE_MISMATCH");
}

#[test]
fn a_position_past_the_end_is_out_of_range() {
    assert_each_faults(PAST_THE_END, "AIPO_RT_INDEX_OUT_OF_RANGE");
}

#[test]
fn a_size_too_large_to_allocate_is_an_overflow() {
    assert_each_faults(TOO_LARGE, "AIPO_RT_OVERFLOW");
}
