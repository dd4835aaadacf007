//! A graph as text. Values and blocks are numbered as they appear, so the text is stable.

use std::fmt::{self, Display, Write};

use aipo_vm::heap::Header;
use rustc_hash::FxHashMap;

use super::cfg::Cfg;
use super::{BlockId, End, Graph, Id, Location, Op, Repr, StateId};

struct Printer<'a> {
    graph: &'a Graph,
    values: FxHashMap<Id, usize>,
    blocks: FxHashMap<BlockId, usize>,
}

impl Display for Graph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let order = Cfg::new(self).order;
        let listed =
            order.iter().flat_map(|&block| self.blocks[block].params.iter().chain(&self.blocks[block].nodes));
        let printer = Printer {
            graph: self,
            values: listed.copied().zip(0..).collect(),
            blocks: order.iter().copied().zip(0..).collect(),
        };
        order.iter().try_for_each(|&block| printer.block(block, out))
    }
}

impl Printer<'_> {
    fn block(&self, id: BlockId, out: &mut impl Write) -> fmt::Result {
        let block = &self.graph.blocks[id];
        let params: Vec<String> = block.params.iter().map(|&param| self.definition(param)).collect();
        writeln!(
            out,
            "b{}({}):{}",
            self.blocks[&id],
            params.join(", "),
            if block.cold { " cold" } else { "" }
        )?;
        for &id in &block.nodes {
            let node = &self.graph[id];
            let text =
                format!("{} = {} {}", self.definition(id), self.operation(node.op), self.list(&node.args));
            writeln!(out, "    {}", text.trim_end())?;
        }
        match &block.end {
            End::Jump(target, args) => {
                writeln!(out, "    jump b{}({})", self.blocks[target], self.list(args))
            }
            End::Branch(condition, [yes, no]) => {
                writeln!(
                    out,
                    "    branch {} b{} b{}",
                    self.value(*condition),
                    self.blocks[yes],
                    self.blocks[no]
                )
            }
            End::Return(value) => writeln!(out, "    return {}", self.value(*value)),
            End::Exit(state) => writeln!(out, "    exit {}", self.state(*state)),
            End::Open => Ok(()),
        }
    }

    fn definition(&self, id: Id) -> String {
        match self.graph[id].repr {
            Repr::Word => format!("{}: {:?}", self.value(id), self.graph.kinds(id)),
            Repr::Token => self.value(id),
            raw => format!("{}: {}", self.value(id), format!("{raw:?}").to_lowercase()),
        }
    }

    fn value(&self, id: Id) -> String {
        match self.graph[id].op {
            Op::Word(value) => format!("#{value:?}"),
            Op::Integer(int) => int.to_string(),
            Op::Real(bits) => format!("{:?}", f64::from_bits(bits)),
            Op::Flag(flag) => flag.to_string(),
            _ => self.values.get(&id).map_or("virtual".to_owned(), |number| format!("v{number}")),
        }
    }

    fn list(&self, ids: &[Id]) -> String {
        ids.iter().map(|&id| self.value(id)).collect::<Vec<_>>().join(", ")
    }

    fn state(&self, state: StateId) -> String {
        let places =
            self.graph.frames(state).map(|frame| format!("{}@{}", frame.place.function, frame.place.pc));
        format!("[{}]", places.collect::<Vec<_>>().join(" in "))
    }

    fn operation(&self, op: Op) -> String {
        let place = |location| match location {
            Location::Runtime(..) => "Runtime".to_owned(),
            other => format!("{other:?}"),
        };
        match op {
            Op::Word(_) | Op::Integer(_) | Op::Real(_) | Op::Flag(_) | Op::Param => String::new(),
            Op::Register(register, _) => format!("register {register}"),
            Op::Context => "context".into(),
            Op::Anchor => "anchor".into(),
            Op::Guard(wanted, state) => {
                format!("guard {}{}", self.state(state), if wanted { "" } else { " not" })
            }
            Op::Refine(..) => "refine".into(),
            Op::Box => "box".into(),
            Op::Unbox(_) => "unbox".into(),
            Op::Number => "number".into(),
            Op::Bits => "bits".into(),
            Op::Immediate(tag) => format!("immediate {}", tag.0),
            Op::ShortText => "short-text".into(),
            Op::Shift => "shift".into(),
            Op::ByteValue => "byte-value".into(),
            Op::Is(kinds) => format!("is {kinds:?}"),
            Op::HasTag(tag) => format!("has-tag {}", tag.0),
            Op::Same => "same".into(),
            Op::SameText => "same-text".into(),
            Op::Not => "not".into(),
            Op::Frame => "frame".into(),
            Op::Address => "address".into(),
            Op::Tagged(tag) => format!("tagged {}", tag.0),
            Op::Int(operator) => format!("int {operator:?}"),
            Op::Text(part) => format!("text {part:?}"),
            Op::Select(_) => "select".into(),
            Op::Popcount => "popcount".into(),
            Op::TextOrder => "text-order".into(),
            Op::Compare(comparison) => format!("int {comparison:?}"),
            Op::FitsInt { low: true, high: true } => "fits-int".into(),
            Op::FitsInt { low, .. } => format!("fits-int {}", if low { "low" } else { "high" }),
            Op::IsSmall => "is-small".into(),
            Op::IsTame => "is-tame".into(),
            Op::Snapshot => "snapshot".into(),
            Op::IsNarrow => "is-narrow".into(),
            Op::ProductFits => "product-fits".into(),
            Op::Float(operator) => format!("float {operator:?}"),
            Op::FloatCompare(comparison) => format!("float {comparison:?}"),
            Op::FitsWord => "fits-word".into(),
            Op::ToFloat => "to-float".into(),
            Op::ToInt(rounding) => format!("to-int {rounding:?}"),
            Op::Load(location, _) => format!("load {}", place(location)),
            Op::Store(location) => format!("store {}", place(location)),
            Op::Allocate(bits) => format!("allocate {}", Header::from_bits(bits).id),
            Op::AllocateList => "allocate-list".into(),
            Op::Finish(_) => "finish".into(),
            Op::Admit => "admit".into(),
            Op::IsModest => "is-modest".into(),
            Op::Reserve => "reserve".into(),
            Op::AllocateDict => "allocate-dict".into(),
            Op::NewEntry(position) => format!("new-entry {position}"),
            Op::FindEntry => "find-entry".into(),
            Op::Helper(helper) => format!("helper {}", helper.name),
            Op::Call(function) => function.map_or("call".into(), |function| format!("call {function}")),
            Op::StackHasRoom => "stack-has-room".into(),
        }
    }
}
