//! Lists the ways to make a program smaller by one step.

use std::cmp::Reverse;
use std::ops::Range;

use aipo_syntax::ast::{Block, Expr, ExprKind, Function, ItemKind, LinkKind, Segment, Stmt, StmtKind};
use aipo_syntax::{FileId, Mode, Span};

/// Always shortens the text.
pub struct Edit {
    range: Range<usize>,
    replacement: String,
}

impl Edit {
    pub fn applied_to(&self, text: &str) -> String {
        [&text[..self.range.start], &self.replacement, &text[self.range.end..]].concat()
    }

    fn saving(&self) -> usize {
        self.range.len() - self.replacement.len()
    }

    /// What it does, whatever has moved since.
    pub fn identity(&self, text: &str) -> [String; 3] {
        let line_start = text[..self.range.start].rfind('\n').map_or(0, |at| at + 1);
        [&text[line_start..self.range.start], &text[self.range.clone()], &self.replacement].map(String::from)
    }
}

/// Those that save the most come first. Many give a program that is not valid.
pub fn edits(text: &str) -> Vec<Edit> {
    let tree = aipo_syntax::parse(FileId(0), text, Mode::User, &mut Vec::new());
    let mut found = Finder { text, edits: Vec::new() };
    for item in &tree.items {
        found.offer(item.span, "");
        if let ItemKind::Function { function, .. } | ItemKind::Method { function, .. } = &item.kind {
            found.function(function);
        }
    }
    found.block(&tree.statements);
    found.edits.sort_by_key(|edit| Reverse(edit.saving()));
    found.edits
}

struct Finder<'t> {
    text: &'t str,
    edits: Vec<Edit>,
}

impl Finder<'_> {
    fn offer(&mut self, span: Span, replacement: &str) {
        if replacement.len() < span.range().len() {
            self.edits.push(Edit { range: span.range(), replacement: replacement.to_owned() });
        }
    }

    fn offer_part(&mut self, whole: Span, part: Span) {
        self.offer(whole, &self.text[part.range()]);
    }

    fn function(&mut self, function: &Function) {
        defaults(function).for_each(|default| self.expr(default));
        self.block(&function.body);
    }

    fn block(&mut self, block: &[Stmt]) {
        // Without its tail a block has lost nothing that the rest of it needs.
        let tails =
            (0..block.len().saturating_sub(1)).map(|first| block[first].span.to(block[block.len() - 1].span));
        tails.for_each(|tail| self.offer(tail, ""));
        for statement in block {
            self.offer(statement.span, "");
            let (expressions, blocks) = parts_of_statement(statement);
            expressions.into_iter().for_each(|expr| self.expr(expr));
            for inner in blocks {
                if let (Some(first), Some(last)) = (inner.first(), inner.last()) {
                    self.offer_part(statement.span, first.span.to(last.span));
                }
                self.block(inner);
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        for constant in ["0", "1", "0.5", "[1]", "\"a\"", "tick", "true", "false"] {
            self.offer(expr.span, constant);
        }
        match &expr.kind {
            ExprKind::Function(function) => self.function(function),
            ExprKind::Postfix(base, links) => {
                links.iter().for_each(|link| self.offer(link.span, ""));
                self.offer(base.span.to(links[0].span), "1");
            }
            ExprKind::List(items) => items.windows(2).for_each(|pair| {
                self.offer_part(pair[0].span.to(pair[1].span), pair[0].span);
                self.offer_part(pair[0].span.to(pair[1].span), pair[1].span);
            }),
            _ => {}
        }
        for part in parts_of_expr(expr) {
            self.offer_part(expr.span, part.span);
            self.expr(part);
        }
    }
}

fn defaults(function: &Function) -> impl Iterator<Item = &Expr> {
    function.signature.params.iter().filter_map(|param| param.default.as_ref())
}

fn parts_of_statement(statement: &Stmt) -> (Vec<&Expr>, Vec<&Block>) {
    match &statement.kind {
        StmtKind::Let { value, .. } | StmtKind::Expr(value) | StmtKind::Fail(value) => (vec![value], vec![]),
        StmtKind::Assign { target, value, .. } => {
            (parts_of_expr(target).into_iter().chain([value]).collect(), vec![])
        }
        StmtKind::Return(value) => (value.iter().collect(), vec![]),
        StmtKind::If { arms, otherwise } => (
            arms.iter().map(|arm| &arm.0).collect(),
            arms.iter().map(|arm| &arm.1).chain(otherwise).collect(),
        ),
        StmtKind::Match { subject, arms, otherwise } => {
            let guards = arms.iter().filter_map(|arm| arm.guard.as_ref());
            (guards.chain([subject]).collect(), arms.iter().map(|arm| &arm.body).chain(otherwise).collect())
        }
        StmtKind::Function { function, .. } => (defaults(function).collect(), vec![&function.body]),
        StmtKind::Loop(body) | StmtKind::AwaitDo(body) => (vec![], vec![body]),
        StmtKind::While { condition: head, body }
        | StmtKind::Repeat { count: head, body, .. }
        | StmtKind::Each { operand: head, body, .. } => (vec![head], vec![body]),
        StmtKind::Attempt { body, handler, .. } => (vec![], vec![body, handler]),
        StmtKind::Break | StmtKind::Continue => (vec![], vec![]),
    }
}

fn parts_of_expr(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Paren(part) | ExprKind::Fail(part) | ExprKind::Await(part) | ExprKind::Unary(_, part) => {
            vec![part]
        }
        ExprKind::List(parts)
        | ExprKind::And(parts)
        | ExprKind::Or(parts)
        | ExprKind::OrElse(parts)
        | ExprKind::Pipeline(parts) => parts.iter().collect(),
        ExprKind::Dict(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
        ExprKind::Construct { fields, .. } => fields.iter().map(|field| &field.value).collect(),
        ExprKind::If { arms, otherwise } => {
            arms.iter().flat_map(|(test, value)| [test, value]).chain([&**otherwise]).collect()
        }
        ExprKind::Binary(first, steps) => steps.iter().map(|step| &step.operand).chain([&**first]).collect(),
        ExprKind::Interpolation(segments) => (segments.iter())
            .filter_map(|segment| match segment {
                Segment::Placeholder(part, _) => Some(part),
                Segment::Text(_) => None,
            })
            .collect(),
        ExprKind::Postfix(base, links) => (links.iter())
            .flat_map(|link| match &link.kind {
                LinkKind::Call(arguments) => arguments.iter().map(|argument| &argument.value).collect(),
                LinkKind::Index(index) => vec![index],
                LinkKind::With(overrides) => overrides.iter().map(|(_, value)| value).collect(),
                _ => vec![],
            })
            .chain([&**base])
            .collect(),
        _ => vec![],
    }
}
