//! Loops, and the locks that iteration holds.
//!
//! A function that runs once is compiled by V8 in the middle of a loop, knowing nothing of the
//! variables from before. A sum among them would be boxed afresh in every iteration, unless a
//! unary `+` in an enclosing loop shows that it is a number. So such a function gets those, and a
//! loop that nothing encloses is cut into laps.

use aipo_compiler::hir::{Block, Expr, Kind, LocalId};
use aipo_syntax::Span;

use super::Emitter;
use super::control::Scope;
use super::value::{Purity, Shape, Value};
use crate::analysis::{Case, Contents, Interval, Node, Place, Ty};

const LOCKABLE: [Kind; 3] = [Kind::List, Kind::Dict, Kind::Set];
const LAP: u32 = 1 << 16;

/// What the loops of one function need to know about the code written so far.
#[derive(Default)]
pub struct Loops {
    /// The function is not called from a loop, as far as is known.
    pub runs_once: bool,
    pub depth: u32,
    /// The variables declared outside all loops whose numbers may be too large for V8 to hold unboxed.
    pub sums: Vec<String>,
    /// Those of them that have been assigned, in order.
    assigned: Vec<String>,
    /// The collections that may have been resized, in order. `None` stands for any.
    pub resized: Vec<Option<Contents>>,
    written: u32,
}

/// The parts of a `for` statement.
#[derive(Default)]
struct Header {
    /// A counter, and its first value.
    counter: Option<(String, String)>,
    condition: Option<String>,
    /// A closure may capture the counter, which then needs a binding for each iteration.
    captured: bool,
}

impl Loops {
    pub fn note_declared(&mut self, variable: &Value) {
        let wide = variable.ty.is(Kind::Int) && variable.ty.ints.high.max(-variable.ty.ints.low) >= 1 << 30;
        if self.runs_once
            && self.depth == 0
            && self.sums.len() < 256
            && (wide || variable.bare && variable.ty.is(Kind::Float))
        {
            self.sums.push(variable.code.clone());
        }
    }

    pub fn note_assigned(&mut self, variable: &Value) {
        if self.depth > 0 && self.sums.contains(&variable.code) {
            self.assigned.push(variable.code.clone());
        }
    }
}

impl<'p> Emitter<'_, 'p> {
    /// A value that statements cannot change.
    pub fn pinned(&mut self, value: Value) -> Value {
        if value.code.parse::<i64>().is_ok() { value } else { self.spill(value) }
    }

    /// Writes a loop. `start` writes what comes before the body in each iteration.
    fn write_loop(&mut self, body: &'p Block, start: impl FnOnce(&mut Self) -> Header) {
        let loops = &mut self.function.loops;
        let (assigned_before, written_before) = (loops.assigned.len(), loops.written);
        loops.depth += 1;
        self.function.scopes.push(Scope::Loop);
        let (code, header) = self.capture(|emitter| {
            let header = start(emitter);
            emitter.block(body);
            header
        });
        self.function.scopes.pop();
        let loops = &mut self.function.loops;
        loops.depth -= 1;
        let mut sums = loops.assigned[assigned_before..].to_vec();
        sums.sort();
        sums.dedup();
        let hints: String = sums.iter().map(|sum| format!("{sum} = +{sum};\n")).collect();
        let alone = loops.depth == 0 && loops.written == written_before;
        let enclosed = loops.depth > 0;
        loops.written += 1;

        let (declaration, step) = match &header.counter {
            Some((name, first)) => (format!("{name} = {first}"), format!("{name}++")),
            None => Default::default(),
        };
        let condition = header.condition.unwrap_or_default();
        if alone && !hints.is_empty() && !header.captured {
            let then = |part: &str, joiner: &str| {
                if part.is_empty() { String::new() } else { format!("{joiner}{part}") }
            };
            let (declaration, step) = (then(&declaration, ", "), then(&step, ", "));
            let condition = if condition.is_empty() { condition } else { format!(" && ({condition})") };
            return self.line(format!(
                "for (let lap = 0{declaration}; lap === 0; ) {{\n{hints}\
                 for (lap = {LAP}; lap > 0{condition}; lap--{step}) {{\n{code}}}\n}}"
            ));
        }
        let hints = if enclosed { hints } else { String::new() };
        self.line(match (header.counter, condition.as_str()) {
            (Some(_), _) => format!("{hints}for (let {declaration}; {condition}; {step}) {{\n{code}}}"),
            (None, "") => format!("{hints}for (;;) {{\n{code}}}"),
            (None, _) => format!("{hints}while ({condition}) {{\n{code}}}"),
        });
    }

    pub fn while_loop(&mut self, condition: &'p Expr, body: &'p Block) -> Option<()> {
        self.function.loops.depth += 1;
        let (setup, test) = self.capture(|emitter| emitter.condition(condition));
        self.function.loops.depth -= 1;
        let Some(test) = test.clone().filter(|test| test.ty.may_be(true)) else {
            self.function.code.push_str(&setup);
            return test.map(drop);
        };
        self.write_loop(body, |emitter| {
            if setup.is_empty() {
                return Header { condition: Some(test.code), ..Header::default() };
            }
            emitter.line(format!("{setup}if (!{test}) break;"));
            Header::default()
        });
        Some(())
    }

    /// Starts a loop's counter, which also serves as a local that is never assigned.
    fn count(&mut self, local: Option<LocalId>, first: String) -> (Value, Header) {
        let declared = local.map(|local| &self.program.locals[local]);
        let name = self.variables.names.fresh(declared.map_or("i", |declared| &declared.name));
        let counter = Value::atom(&name, &Ty::int(Interval::ANY));
        match local {
            Some(local) if self.program.locals[local].assigned => self.declare_local(local, counter.clone()),
            Some(local) => self.bind(Place::Local(self.function.activation.instance, local), counter.clone()),
            None => {}
        }
        let captured = declared.is_some_and(|declared| declared.captured);
        (counter, Header { counter: Some((name, first)), condition: None, captured })
    }

    fn counted_loop(&mut self, local: Option<LocalId>, first: String, end: &str, body: &'p Block) {
        self.write_loop(body, |emitter| {
            let (counter, header) = emitter.count(local, first);
            Header { condition: Some(format!("{counter} < {end}")), ..header }
        });
    }

    pub fn repeat(&mut self, count: &'p Expr, local: Option<LocalId>, body: &'p Block) -> Option<()> {
        let mut limit = self.expr(count)?;
        if !limit.ty.is(Kind::Int) {
            limit = limit.canonical().passed_to(&format!("{}repeatCount", self.at(count.span)));
        }
        let limit = self.pinned(limit);
        self.counted_loop(local, "0".to_owned(), &limit.code, body);
        Some(())
    }

    /// Holds a value's iteration lock, if it has one and the body could tell. Abandoning a task runs
    /// its `finally` blocks.
    pub fn locked<T>(&mut self, collection: &Value, body: impl FnOnce(&mut Self) -> T) -> T {
        let lockable =
            collection.ty.filter(|case| matches!(case, Case::Kind(kind) if LOCKABLE.contains(&kind)));
        let before = self.function.loops.resized.len();
        let (code, result) = self.capture(body);
        let family = self.analysis.family_of(&lockable);
        let resized = &self.function.loops.resized[before..];
        if family.is_none() || !resized.iter().any(|&resized| resized.is_none() || resized == family) {
            self.function.code.push_str(&code);
            return result;
        }
        let has_lock = self.test(collection, &lockable);
        self.when(&has_lock, |emitter| emitter.line(format!("{collection}.locks++;")));
        self.line(format!("try {{\n{code}}} finally {{"));
        self.when(&has_lock, |emitter| emitter.line(format!("{collection}.locks--;")));
        self.line("}");
        result
    }

    /// Notes that code is being written which faults if a collection of this type is locked.
    pub fn note_resized(&mut self, collection: &Ty) {
        self.function.loops.resized.extend(self.analysis.family_of(collection).map(Some));
    }

    pub fn each(
        &mut self,
        node: Node,
        key: Option<LocalId>,
        item: LocalId,
        operand: &'p Expr,
        body: &'p Block,
    ) -> Option<()> {
        let source = self.expr(operand)?;
        let source = self.spill(source);
        let items = self.facts().types.get(&node)?;
        self.locked(&source, |emitter| {
            if source.ty.is(Kind::List) {
                emitter.list_loop(&source, key, item, items, body);
            } else if source.ty.is(Kind::Bytes) {
                emitter.write_loop(body, |emitter| {
                    let (position, header) = emitter.count(key, "0".to_owned());
                    emitter
                        .declare_local(item, Value::call(format!("byte({source}.data[{position}])"), items));
                    Header { condition: Some(format!("{position} < {source}.data.length")), ..header }
                });
            } else if source.ty.is(Kind::Range) && key.is_none() {
                emitter.counted_loop(Some(item), format!("{source}.start"), &format!("{source}.end"), body);
            } else {
                let cursor = emitter.open_cursor(&source, key.is_some(), operand.span);
                emitter.write_loop(body, |emitter| {
                    let (position, header) = emitter.count(None, "0".to_owned());
                    if let Some(element) =
                        emitter.advance(node, &source, &cursor, &position, items, operand.span)
                    {
                        key.inspect(|&key| emitter.declare_key(key, &source, &cursor, position));
                        emitter.declare_local(item, element);
                    }
                    header
                });
            }
        });
        Some(())
    }

    fn list_loop(&mut self, list: &Value, key: Option<LocalId>, item: LocalId, items: &Ty, body: &'p Block) {
        self.write_loop(body, |emitter| {
            let (position, header) = emitter.count(key, "0".to_owned());
            let shifted = emitter.analysis.may_be_shifted(&list.ty);
            let slot = if shifted { format!("{list}.head + {position}") } else { position.code };
            let element = Value::new(format!("{list}.items[{slot}]"), items, Shape::Primary, Purity::Reads);
            emitter.declare_local(item, element.bare_if(emitter.analysis.holds_bare_floats(&list.ty)));
            Header { condition: Some(format!("{slot} < {list}.items.length")), ..header }
        });
    }

    /// The runtime's cursor walks the built-in kinds, and a hook walks opaque structs.
    fn open_cursor(&mut self, source: &Value, keyed: bool, span: Span) -> String {
        let builtin = source.ty.filter(|case| !case.is_opaque(self.program));
        let cursor = self.temporary();
        if !builtin.is_never() {
            let (is_builtin, at) = (self.test(source, &builtin), self.at(span));
            let open = format!("{cursor} = {at}openCursor({}, {keyed});", source.clone().canonical().code);
            self.when(&is_builtin, |emitter| emitter.line(open));
        }
        cursor
    }

    /// The next element. It leaves the loop if there is none.
    fn advance(
        &mut self,
        node: Node,
        source: &Value,
        cursor: &str,
        position: &Value,
        items: &Ty,
        span: Span,
    ) -> Option<Value> {
        let groups =
            [true, false].map(|opaque| source.ty.filter(|case| case.is_opaque(self.program) == opaque));
        let next = items.union(&Ty::absent());
        let element =
            self.split(source.clone(), groups.into(), &next, |emitter, group, object| match group {
                0 => emitter.call_hook(node, vec![object, position.clone()], span),
                _ => Some(Value::call(format!("{cursor}.advance()"), &next)),
            })?;
        let element = self.atom(element);
        self.line(format!("if ({element} === undefined) break;"));
        Some(element)
    }

    fn declare_key(&mut self, key: LocalId, source: &Value, cursor: &str, position: Value) {
        let ty = self.analysis.type_at(Place::Local(self.function.activation.instance, key));
        let code = match self.test(source, &Ty::of(Kind::Dict)).as_str() {
            "false" => position.code,
            "true" => format!("{cursor}.key"),
            is_dict => format!("{is_dict} ? {cursor}.key : {position}"),
        };
        self.declare_local(key, Value::new(code, &ty, Shape::Compound, Purity::Reads));
    }
}
