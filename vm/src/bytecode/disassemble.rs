//! Bytecode as text.

use std::fmt::Write;

use aipo_compiler::hir::Program;

use super::{Code, Role};
use crate::display::display;
use crate::value::Value;

pub fn disassemble(program: &Program, code: &Code) -> String {
    let function = &program.functions[code.function];
    let (name, params) = (crate::trace::function_name(function), function.params.len());
    let mut text = format!("fn {name} ({params} parameters, {} registers)\n", code.registers);
    for (pc, op) in code.ops.iter().enumerate() {
        let (mut instr, mut operands) = (op.instr, Vec::new());
        instr.visit(&mut |name, role| operands.extend(operand_text(program, pc, name, role)));
        operands.dedup();
        operands.extend(code.pad_at(pc).map(|pad| format!("(pad {})", pad.pc)));
        let line = format!("{pc:5}  {:<27} {}", instr.name(), operands.join(" "));
        _ = writeln!(text, "{}", line.trim_end());
    }
    text
}

fn operand_text(program: &Program, pc: usize, name: &str, role: Role) -> Option<String> {
    Some(match role {
        Role::Read(range) if range.len() == 1 => format!("r{}", range.start),
        Role::Read(range) if range.is_empty() => "()".to_owned(),
        Role::Read(range) => format!("r{}..=r{}", range.start, range.end - 1),
        Role::Write(register) => format!("r{register} <-"),
        Role::Jump(target) => format!("-> {}", target.from(pc)),
        Role::Function(id) => crate::trace::function_name(&program.functions[id]).to_owned(),
        Role::Name(symbol) => format!(".{}", program.symbols[symbol]),
        Role::Global(id) => program.globals[id].name.clone(),
        Role::Primitive(id) => program.primitives[id].name.clone(),
        Role::Shape(shape) => program.class_name(shape.class()).to_owned(),
        Role::Constant(value) => constant_text(program, value),
        Role::Flag(when) if name == "when" => format!("is {when}"),
        Role::Flag(set) => set.then(|| name.to_owned())?,
        Role::Other(other) => format!("{name}={other:?}"),
    })
}

fn constant_text(program: &Program, value: Value) -> String {
    let mut text = String::new();
    match value.as_str() {
        Some(string) => format!("{:?}", string.as_str()),
        None if !value.is_absent() && display(program, value, &mut text).is_ok() => text,
        None => format!("{value:?}"),
    }
}
