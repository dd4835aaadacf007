//! `==`, for data of any depth, with or without cycles.
//!
//! One difference anywhere decides a comparison, so containers may be compared in any order, and a
//! pair that was met before may be taken as equal.

use rustc_hash::FxHashSet;

use crate::value::Value;

/// Deeper pairs wait in [`Comparison::pending`] and take no stack.
const COMPARED_IN_PLACE: usize = 64;
/// Most comparisons end within this many nested containers, and never pay for remembering them.
const COMPARED_UNRECORDED: usize = 1000;

#[inline]
pub fn equal(a: Value, b: Value) -> bool {
    equal_on_surface(a, b).unwrap_or_else(|| Comparison::default().run(a, b))
}

/// `None` for two values of one kind whose contents must decide.
#[inline(always)]
fn equal_on_surface(a: Value, b: Value) -> Option<bool> {
    if a == b || a.is_int() && b.is_int() {
        Some(a == b)
    } else if let Some(text) = a.as_str() {
        Some(b.as_str().is_some_and(|other| text.equals(other)))
    } else if let Some(number) = a.as_number() {
        Some(b.as_number() == Some(number))
    } else if a.is_object() && a.tag() == b.tag() {
        distinct_objects_equal(a, b)
    } else {
        Some(false)
    }
}

fn distinct_objects_equal(a: Value, b: Value) -> Option<bool> {
    let look_inside = |alike: bool| if alike { None } else { Some(false) };
    if let Some((a, b)) = a.as_list().zip(b.as_list()) {
        look_inside(a.len() == b.len())
    } else if let Some((a, b)) = a.as_struct().zip(b.as_struct()) {
        look_inside(a.shape() == b.shape() && !a.is_opaque())
    } else if let Some((a, b)) = a.as_table().zip(b.as_table()) {
        look_inside(a.len() == b.len())
    } else if let Some((a, b)) = a.as_bytes().zip(b.as_bytes()) {
        Some(a.content() == b.content())
    } else if let Some((a, b)) = a.as_range().zip(b.as_range()) {
        Some(a.start() == b.start() && a.end() == b.end())
    } else if let Some((a, b)) = a.as_failure().zip(b.as_failure()) {
        Some(a.message().equals(b.message()))
    } else if let Some((a, b)) = a.as_function().zip(b.as_function()) {
        let same_method = a.id() == b.id() && a.receiver().is_some();
        if a.is_builtin_bound() {
            look_inside(same_method)
        } else {
            Some(same_method && a.receiver() == b.receiver())
        }
    } else {
        Some(a.as_duration().is_some_and(|seconds| b.as_duration() == Some(seconds)))
    }
}

#[derive(Default)]
struct Comparison {
    visits: usize,
    pending: Vec<(Value, Value)>,
    met: FxHashSet<(Value, Value)>,
}

impl Comparison {
    #[inline(never)]
    fn run(&mut self, a: Value, b: Value) -> bool {
        let mut same = self.equal_contents(a, b, 0);
        while same && let Some((a, b)) = self.pending.pop() {
            same = self.equal_contents(a, b, 0);
        }
        same
    }

    fn equal_contents(&mut self, a: Value, b: Value, depth: usize) -> bool {
        if let Some((left, right)) = a.as_list().zip(b.as_list()) {
            self.equal_parts((a, b), left.iter().zip(right.iter()), depth)
        } else if let Some((left, right)) = a.as_struct().zip(b.as_struct()) {
            self.equal_parts((a, b), left.fields().zip(right.fields()), depth)
        } else if let Some((left, right)) = a.as_table().zip(b.as_table()) {
            // No value equals the absent marker.
            let counterpart = |key| right.get_stored(key).unwrap_or(Value::ABSENT);
            self.equal_parts((a, b), left.stored().map(|(key, value)| (value, counterpart(key))), depth)
        } else {
            let receiver = |method: Value| method.as_function()?.receiver();
            self.equal_parts((a, b), receiver(a).zip(receiver(b)).into_iter(), depth)
        }
    }

    fn equal_parts(
        &mut self,
        containers: (Value, Value),
        parts: impl Iterator<Item = (Value, Value)>,
        depth: usize,
    ) -> bool {
        let mut entered = false;
        for (a, b) in parts {
            match equal_on_surface(a, b) {
                Some(true) => continue,
                Some(false) => return false,
                None if !entered && self.met_before(containers) => return true,
                None => entered = true,
            }
            if depth == COMPARED_IN_PLACE {
                self.pending.push((a, b));
            } else if !self.equal_contents(a, b, depth + 1) {
                return false;
            }
        }
        true
    }

    fn met_before(&mut self, containers: (Value, Value)) -> bool {
        self.visits += 1;
        self.visits > COMPARED_UNRECORDED && !self.met.insert(containers)
    }
}
