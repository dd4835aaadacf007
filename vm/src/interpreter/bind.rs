//! From a call as written to the function that runs and its parameters.

use aipo_compiler::hir::{self, Class, FuncId, Role, Symbol};
use smallvec::SmallVec;

use crate::bytecode::{Code, Instr, Mode};
use crate::fault::{Outcome, Stop};
use crate::operators::Callee;
use crate::value::Value;
use crate::vm::Vm;

pub type Values = SmallVec<[Value; 8]>;

pub enum Bound {
    /// Nothing is to run.
    Result(Value),
    /// The first registers of the function's frame: its parameters, then the callee.
    Frame(FuncId, Values),
}

impl Vm {
    /// Binds the call at `pc`, and makes the task of an `async fn`. `callee` is the value of the
    /// instruction's `callee` or `probed` register.
    pub(crate) fn bind_call(
        &mut self,
        code: &Code,
        pc: usize,
        callee: Value,
        args: &[Value],
    ) -> Outcome<Bound> {
        let instr = code.ops[pc].instr;
        let mode = instr.call_site().map_or(Mode::default(), |site| site.mode);
        let (callee, receiver, args) = match instr {
            Instr::Call { function, .. } | Instr::Spawn { function, .. } => {
                let failure = self.failed_argument(mode, Some(function), args);
                let frame = || Bound::Frame(function, args.iter().copied().chain([Value::NONE]).collect());
                let bound = failure.map_or_else(frame, Bound::Result);
                return if let Instr::Call { .. } = instr { Ok(bound) } else { self.spawn_if_async(bound) };
            }
            Instr::Invoke { name, .. } => {
                let member = match self.member(args[0].shape(), name) {
                    _ if !mode.has(Mode::PROBED) => self.callee(args[0], name)?,
                    crate::Member::Method(method) if callee.is_absent() => Callee::Method(method),
                    _ => Callee::Value(callee),
                };
                match member {
                    Callee::Method(method) => (Value::function(method), Some(args[0]), &args[1..]),
                    Callee::Value(value) => (value, None, &args[1..]),
                }
            }
            _ => (callee, None, args),
        };
        let function = callee.as_function().map(|function| function.id());
        if let Some(failure) =
            callee.is_failure().then_some(callee).or(self.failed_argument(mode, function, args))
        {
            return Ok(Bound::Result(failure));
        }
        let names = if mode.has(Mode::NAMED) { code.names_at(pc) } else { &[] };
        let (function, values) = self.bind(callee, receiver, args, names)?;
        self.spawn_if_async(Bound::Frame(function, values))
    }

    /// For each parameter, which of a call's values it gets, if any. A receiver is the first value.
    /// `None` if the call would fault, or do more than enter the function.
    pub fn arrangement(
        &mut self,
        function: FuncId,
        has_receiver: bool,
        count: usize,
        names: &[Option<Symbol>],
    ) -> Option<Vec<Option<usize>>> {
        let declared = &self.program.functions[function];
        (!declared.variadic && !declared.is_async).then_some(())?;
        let positions: Values = (0..count as i64).map(Value::int).collect();
        let (receiver, args) = positions.split_at(usize::from(has_receiver));
        let (_, mut values) =
            self.bind(Value::function(function), receiver.first().copied(), args, names).ok()?;
        values.pop();
        Some(values.iter().map(|value| value.as_int().map(|position| position as usize)).collect())
    }

    fn failed_argument(&self, mode: Mode, function: Option<FuncId>, args: &[Value]) -> Option<Value> {
        let failure =
            args.iter().find(|argument| mode.has(Mode::CHECKS_ARGUMENTS) && argument.is_failure())?;
        (!function.is_some_and(|function| self.program.functions[function].accepts_failures))
            .then_some(*failure)
    }

    fn spawn_if_async(&mut self, bound: Bound) -> Outcome<Bound> {
        match bound {
            Bound::Frame(function, values) if self.program.functions[function].is_async => {
                Ok(Bound::Result(self.spawn(function, &values)?))
            }
            other => Ok(other),
        }
    }

    pub(super) fn bind(
        &mut self,
        callee: Value,
        receiver: Option<Value>,
        args: &[Value],
        names: &[Option<Symbol>],
    ) -> Outcome<(FuncId, Values)> {
        let Some(function) = callee.as_function() else { return self.bind_conversion(callee, args) };
        let routine = self.routine(function.id());
        if names.is_empty() && receiver.or(function.receiver()).is_none() && routine.takes_plainly(args.len())
        {
            let mut values = Values::new();
            (0..routine.params as usize)
                .for_each(|index| values.push(args.get(index).copied().unwrap_or(Value::ABSENT)));
            values.push(callee);
            return Ok((function.id(), values));
        }
        let declared = &self.program.functions[function.id()];
        let mut values: Values = receiver.or(function.receiver()).into_iter().collect();
        let (bound, params) = (values.len(), declared.params.len());
        let wrong_count = || {
            let uncounted = usize::from(declared.has_receiver);
            let (wanted, given) = (params - uncounted, (bound + args.len()).saturating_sub(uncounted));
            Stop::mismatch(format_args!("{wanted} arguments"), format_args!("{given} arguments"))
        };
        if declared.variadic {
            let (fixed, rest) = args.split_at(args.len().min(params - 1 - bound));
            values.extend_from_slice(fixed);
            values.resize(params - 1, Value::ABSENT);
            values.push(self.heap.list(rest).value());
        } else if bound + args.len() > params {
            return Err(wrong_count());
        } else if names.is_empty() || declared.role == Role::Library {
            values.extend_from_slice(args);
            values.resize(params, Value::ABSENT);
        } else {
            values.resize(params, Value::ABSENT);
            bind_by_name(&self.program, declared, &mut values, bound, args, names)?;
        }
        if values.iter().zip(&declared.params).any(|(value, param)| value.is_absent() && !param.optional) {
            return Err(wrong_count());
        }
        values.push(callee);
        Ok((function.id(), values))
    }

    fn bind_conversion(&mut self, callee: Value, args: &[Value]) -> Outcome<(FuncId, Values)> {
        match (callee.as_type(), self.program.hooks.convert) {
            (Some(Class::Builtin(_)), Some(convert)) => {
                Ok((convert, Values::from_slice(&[callee, self.heap.list(args).value(), Value::NONE])))
            }
            (Some(class), _) => Err(Stop::mismatch(
                "function or callable",
                format_args!("Type {}", self.program.class_name(class)),
            )),
            (None, _) => Err(Stop::fault(
                "NOT_CALLABLE",
                format!("value of type '{}' is not callable", self.kind_name(callee)),
            )),
        }
    }
}

/// A positional argument after a named one is a trailing block, which binds the last parameter.
fn bind_by_name(
    program: &hir::Program,
    function: &hir::Function,
    values: &mut [Value],
    bound: usize,
    args: &[Value],
    names: &[Option<Symbol>],
) -> Outcome<()> {
    let leading = names.iter().take_while(|name| name.is_none()).count();
    values[bound..bound + leading].copy_from_slice(&args[..leading]);
    for (&argument, &name) in args.iter().zip(names).skip(leading) {
        let position = match name {
            Some(_) => function.params.iter().position(|param| param.name == name),
            None => Some(values.len() - 1),
        };
        let Some(position) = position.filter(|&position| values[position].is_absent()) else {
            let name =
                name.or(function.params[values.len() - 1].name).map_or("_", |name| &program.symbols[name]);
            return Err(Stop::mismatch("an unbound parameter name", format_args!("'{name}'")));
        };
        values[position] = argument;
    }
    Ok(())
}
