//! Function bodies and their variables, whether declared, nested as closures or inlined.
//!
//! Every function takes a context first: twice the call depth, plus one if a handler is active.

use aipo_compiler::hir::{self, GlobalId, LocalId, Role};
use aipo_syntax::Span;
use rustc_hash::FxHashMap;

use super::Emitter;
use super::control::{Exit, Scope};
use super::declarations::Declared;
use super::loops::Loops;
use super::names::Names;
use super::value::{Purity, Shape, Value};
use crate::analysis::{InstanceId, Place, Purpose, Ty};
use crate::layout::Site;
use crate::with_stack;

/// Each expression may take a word of its function's frame, and a main thread has about 100,000.
const LARGE_FUNCTION: usize = 5_000;

/// The JavaScript function being written.
pub struct Function<'p> {
    pub code: String,
    pub instance: InstanceId,
    pub activation: Activation,
    pub scopes: Vec<Scope<'p>>,
    pub temporaries: u32,
    pub most_temporaries: u32,
    pub labels: u32,
    pub loops: Loops,
    /// It calls a function value. V8 inlines one only if no other is called from the same place.
    pub calls_values: bool,
    /// The module variables that only this function uses.
    own_globals: Vec<String>,
}

/// Whose code is being written: the function's own, or that of one inlined into it.
#[derive(Clone, Copy)]
pub struct Activation {
    pub instance: InstanceId,
    /// The user's call that an inlined function stands for.
    pub call: Option<Site>,
}

/// The variables of a top-level function and of the closures inside it.
pub struct Variables {
    pub names: Names,
    places: FxHashMap<Place, Value>,
}

impl Default for Variables {
    fn default() -> Self {
        Variables { names: Names::new('_'), places: FxHashMap::default() }
    }
}

impl Function<'_> {
    pub fn new(instance: InstanceId) -> Self {
        Function {
            code: String::new(),
            instance,
            activation: Activation { instance, call: None },
            scopes: Vec::new(),
            temporaries: 0,
            most_temporaries: 0,
            labels: 0,
            loops: Loops::default(),
            calls_values: false,
            own_globals: Vec::new(),
        }
    }
}

impl<'p> Emitter<'_, 'p> {
    pub fn source_of(&self, instance: InstanceId) -> &'p hir::Function {
        &self.program.functions[self.analysis.instances[instance].function]
    }

    pub fn is_library(&self, instance: InstanceId) -> bool {
        matches!(self.source_of(instance).role, Role::Library | Role::Constructor)
    }

    pub fn is_generator(&self, instance: InstanceId) -> bool {
        let analysed = &self.analysis.instances[instance];
        analysed.traits.suspends || analysed.is_value() && self.source_of(instance).is_async
    }

    pub fn returns_bare(&self, instance: InstanceId) -> bool {
        let canonical = self.analysis.instances[instance].is_value() || self.source_of(instance).is_async;
        !canonical && self.analysis.result(instance).is_bare()
    }

    pub fn takes_bare(&self, instance: InstanceId, param: LocalId) -> bool {
        !self.analysis.instances[instance].is_value()
            && self.analysis.type_at(Place::Local(instance, param)).is_bare()
    }

    pub fn function_name(&mut self, instance: InstanceId) -> String {
        self.declared(Declared::Code(instance), |emitter| {
            let function = emitter.source_of(instance);
            let stem = if function.name.is_empty() { "script" } else { &function.name };
            // Writing the rest at once cannot lead back here.
            let analysed = &emitter.analysis.instances[instance];
            if !matches!(analysed.purpose, Purpose::Call(..) | Purpose::Below(_)) || analysed.traits.recursive
            {
                let name = emitter.names.fresh(stem);
                let loops = &emitter.function.loops;
                let repeats = loops.depth > 0 || analysed.traits.recursive || analysed.is_value();
                emitter.pending.push_back((instance, name.clone(), loops.runs_once && !repeats));
                return name;
            }
            let (text, calls_values) = with_stack(|| emitter.top_level_function(instance, false));
            let key = format!("{}{text}", emitter.keyword(instance));
            if let Some(name) = emitter.by_text.get(&key).filter(|_| !calls_values) {
                return name.clone();
            }
            let name = emitter.names.fresh(stem);
            emitter.declare_function(instance, &name, &text);
            emitter.by_text.insert(key, name.clone());
            name
        })
    }

    pub fn keyword(&self, instance: InstanceId) -> &'static str {
        if self.is_generator(instance) { "function*" } else { "function" }
    }

    pub fn declare_function(&mut self, instance: InstanceId, name: &str, text: &str) {
        self.functions += &format!("\n{} {name}{text}\n", self.keyword(instance));
    }

    pub fn top_level_function(&mut self, instance: InstanceId, runs_once: bool) -> (String, bool) {
        let outer = std::mem::take(&mut self.variables);
        let text = self.function_text(instance, runs_once);
        self.variables = outer;
        text
    }

    /// The parameter list and the body, and whether that calls a function value.
    pub fn function_text(&mut self, instance: InstanceId, runs_once: bool) -> (String, bool) {
        let (source, analysed) = (self.source_of(instance), &self.analysis.instances[instance]);
        let outer = std::mem::replace(&mut self.function, Function::new(instance));
        self.function.loops.runs_once = runs_once;
        let mut params = vec!["cx".to_owned()];
        for param in &source.params {
            let name = self.variables.names.fresh(&self.program.locals[param.local].name);
            let bare = self.takes_bare(instance, param.local);
            self.bind(Place::Local(instance, param.local), Value::atom(&name, &Ty::never()).bare_if(bare));
            params.push(name);
        }
        if source.role == Role::User && analysed.traits.leads_deep {
            self.line(if analysed.traits.deep {
                "if ((cx += 2) > 200001) throw tooDeep();"
            } else {
                "cx += 2;"
            });
        }
        if analysed.is_called() && self.block(&source.body).is_some() {
            self.leave(Exit::Return(Value::none()));
        }
        let function = std::mem::replace(&mut self.function, outer);
        self.has_large_frame |= analysed.facts.types.len() > LARGE_FUNCTION;
        let mut variables = function.own_globals;
        variables.extend(analysed.facts.journals.then(|| "journal = null".to_owned()));
        variables.extend((1..=function.most_temporaries).map(|number| format!("t{number}")));
        let declarations =
            if variables.is_empty() { String::new() } else { format!("let {};\n", variables.join(", ")) };
        (format!("({}) {{\n{declarations}{}}}", params.join(", "), function.code), function.calls_values)
    }

    /// Writes an instance's body in place of a call. Unless that is `checked`, the value is `RAISED` if
    /// a raise leaves it.
    pub fn inline(
        &mut self,
        callee: InstanceId,
        args: Vec<Value>,
        checked: bool,
        span: Span,
    ) -> Option<Value> {
        let source = self.source_of(callee);
        for (param, arg) in source.params.iter().zip(args) {
            let arg = arg.converted(self.takes_bare(callee, param.local));
            let variable =
                if self.program.locals[param.local].assigned { self.spill(arg) } else { self.atom(arg) };
            self.bind(Place::Local(callee, param.local), variable);
        }
        let activation = Activation { instance: callee, call: self.site(span) };
        let outer = std::mem::replace(&mut self.function.activation, activation);
        let value = self.within_expression(|emitter| emitter.inlined_body(callee, checked));
        self.function.activation = outer;
        value
    }

    pub fn bind(&mut self, place: Place, variable: Value) {
        // It may be assigned something larger than its first value.
        self.variables.places.insert(place, Value { magnitude: f64::MAX, ..variable });
    }

    pub fn declare_local(&mut self, local: LocalId, value: Value) {
        let instance = self.function.activation.instance;
        let (place, declared) = (Place::Local(instance, local), &self.program.locals[local]);
        let value = value.converted(self.analysis.type_at(place).is_bare());
        let variable = if instance == self.function.instance {
            let name = self.variables.names.fresh(&declared.name);
            self.line(format!(
                "{} {name} = {};",
                if declared.assigned { "let" } else { "const" },
                value.code
            ));
            let variable = Value::atom(name, &self.analysis.type_at(place)).bare_if(value.bare);
            if declared.assigned && !declared.captured {
                self.function.loops.note_declared(&variable);
            }
            variable
        } else {
            self.spill(value)
        };
        self.bind(place, variable);
    }

    pub fn local(&self, local: LocalId, ty: &Ty) -> Option<Value> {
        let place = self.analysis.place_of(self.function.activation.instance, local);
        let variable = self.variables.places.get(&place)?.narrowed(ty.clone());
        let declared = &self.program.locals[local];
        Some(if declared.assigned && declared.captured { changeable(variable) } else { variable })
    }

    /// A module variable, which is undefined until its declaration has run.
    pub fn global(&mut self, global: GlobalId) -> Value {
        let declared = &self.program.globals[global];
        let name = self.declared(Declared::Global(global), |emitter| {
            let name = emitter.names.fresh(&declared.name);
            if declared.shared {
                emitter.constants += &format!("var {name};\n");
            } else {
                emitter.function.own_globals.push(name.clone());
            }
            name
        });
        let ty = self.analysis.type_at(Place::Global(global));
        let variable = Value::atom(name, &ty).bare_if(ty.is_bare());
        if declared.assigned && declared.shared { changeable(variable) } else { variable }
    }
}

/// A variable that a call may assign.
fn changeable(variable: Value) -> Value {
    Value { shape: Shape::Primary, purity: Purity::Reads, ..variable }
}
