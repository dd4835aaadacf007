//! Expands productions into text, keeping track of scopes and of the budget.

use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;

use super::context::{Abilities, Context};
use super::rules::{FIXED, Piece, Production, Rules, Slot};

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: String,
    pub assignable: bool,
}

pub struct Writer {
    pub rng: Rng,
    pub text: String,
    /// The productions that the program's own declarations have added.
    pub declared: Rules,
    /// What `T` and `U` may stand for. A type may repeat, to be chosen more often.
    pub storable: Vec<String>,
    pub variables: Vec<Variable>,
    /// The result type of the function being written.
    pub result: String,
    pub rounds: u32,
    /// Estimates of the steps taken so far by one run of the function or round being written.
    pub cost: u32,
    pub budget: u32,
    /// The length of text past which blocks stay minimal.
    pub length_limit: usize,
    /// How many more productions that may fault can be used. The first fault would hide the rest.
    pub hazards: u32,
    names: u32,
}

/// The choices made for one use of a production.
#[derive(Default)]
struct Instance {
    t: Option<String>,
    u: Option<String>,
    /// For each [`Piece::Variable`], last first.
    variables: Vec<String>,
}

/// A block that a production has opened.
struct Open {
    outer: Context,
    variables: usize,
    declared_after: Vec<Variable>,
}

impl Writer {
    pub fn new(rng: Rng) -> Writer {
        let (text, result, storable, variables) = Default::default();
        Writer {
            rng,
            text,
            declared: Rules::default(),
            storable,
            variables,
            result,
            rounds: 1,
            cost: 0,
            budget: 0,
            length_limit: 0,
            hazards: 0,
            names: 0,
        }
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize].clone()
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub fn fresh_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn storable_type(&mut self) -> String {
        self.storable[self.rng.u32(..self.storable.len() as u32) as usize].clone()
    }

    /// Writes a template, in the notation of the grammar, as lines of their own.
    pub fn write(&mut self, template: &str, context: Context) {
        let production = Production::read(template);
        let instance = self.instantiate(&production, None).expect("a template names no variable by type");
        self.expand(&production, instance, context);
        self.text.push('\n');
    }

    fn block(&mut self, context: Context) {
        let (inner, outer) =
            (Context { block_depth: context.block_depth.saturating_sub(1), ..context }, self.variables.len());
        self.derive("statement", inner);
        for _ in 0..self.rng.u32(0..=1 + u32::from(context.block_depth)) {
            if !self.is_spent() {
                self.text.push('\n');
                self.derive("statement", inner);
            }
        }
        for position in outer..self.variables.len() {
            if self.chance(60) {
                self.observe(position);
            }
        }
    }

    /// Lets a variable show in the output. A number does so without a call, which would keep the
    /// optimiser from the loop around it.
    fn observe(&mut self, position: usize) {
        let Variable { name, ty, .. } = &self.variables[position];
        self.text += &match ty.as_str() {
            "Own" => return,
            "Int" | "Small" | "Nat" => format!("\nchecksum = (checksum * 31 + {name}) % 1000003"),
            "Float" | "Num" => format!("\ndrift = drift * 0.99 + {name}"),
            _ => format!("\nio.println({name})"),
        };
    }

    fn is_spent(&self) -> bool {
        self.cost > self.budget || self.text.len() > self.length_limit
    }

    /// Chooses and writes a production of the type.
    fn derive(&mut self, ty: &str, context: Context) {
        let (is_statement, is_spent) = (ty == "statement", self.is_spent());
        let general = ty.split_once('(').map(|(name, rest)| (format!("{name}(T)"), &rest[..rest.len() - 1]));
        let mut headers = vec![(ty, None)];
        headers.extend(general.as_ref().map(|(header, argument)| (header.as_str(), Some(*argument))));
        let is_stored = self.storable.iter().any(|stored| stored == ty);
        let is_held = is_stored || (self.variables.iter().any(|variable| variable.ty == ty));
        headers.extend(is_held.then_some((if is_stored { "T" } else { "held" }, Some(ty))));

        let affordable = self.budget.saturating_sub(self.cost) / context.repeats + 1;
        let mut abilities = context.abilities;
        abilities.set(
            Abilities::HAZARD,
            self.hazards > 0 && abilities.contains(Abilities::HAZARD) && self.chance(25),
        );
        let is_allowed = |production: &Production| {
            abilities.contains(production.needs)
                && production.cost <= affordable
                && match is_statement {
                    true => !production.has_block || (context.block_depth > 0 && !is_spent),
                    false => production.is_base || context.expression_depth > 0,
                }
        };
        // Expanding never adds productions, but it does need the rest of the writer.
        let declared = std::mem::take(&mut self.declared);
        let mut candidates = Vec::new();
        for &(header, t) in &headers {
            let productions = FIXED.under(header).iter().chain(declared.under(header));
            candidates.extend(
                productions.filter(|production| is_allowed(production)).map(|production| (production, t)),
            );
        }
        let (production, instance) = loop {
            let total: u32 = candidates.iter().map(|(production, _)| production.weight).sum();
            assert!(total > 0, "the grammar has no base production of {ty}");
            let mut point = self.rng.u32(..total);
            let is_hit = |(production, _): &(&Arc<Production>, _)| {
                point.checked_sub(production.weight).map(|rest| point = rest).is_none()
            };
            let (production, t) = candidates.swap_remove(candidates.iter().position(is_hit).unwrap_or(0));
            if let Some(instance) = self.instantiate(production, t) {
                break (Arc::clone(production), instance);
            }
        };
        self.declared = declared;
        self.hazards -= u32::from(production.needs.contains(Abilities::HAZARD));

        self.cost = self.cost.saturating_add(production.cost.saturating_mul(context.repeats));
        let expression_depth =
            if is_statement { self.rng.u8(1..=3) } else { context.expression_depth.saturating_sub(1) };
        let outer = self.variables.len();
        self.expand(&production, instance, Context { expression_depth, ..context });
        if !is_statement {
            self.variables.truncate(outer);
        }
    }

    /// Finds the variables that a production needs.
    fn instantiate(&mut self, production: &Production, t: Option<&str>) -> Option<Instance> {
        let mut instance = Instance { t: t.map(String::from), ..Instance::default() };
        for piece in production.pieces() {
            let Piece::Variable(slot) = piece else { continue };
            let fitting: Vec<_> = (self.variables.iter())
                .filter(|variable| variable.assignable || !slot.assignable)
                .filter_map(|variable| Some((variable, unify(&slot.ty, &variable.ty)?)))
                .filter(|(_, found)| {
                    found.is_none_or(|found| match &instance.t {
                        Some(t) => t == found,
                        None => self.storable.iter().any(|stored| stored == found),
                    })
                })
                .collect();
            // Recent variables are the likelier, so that values flow from one statement to the next.
            let count = u32::try_from(fitting.len()).ok().filter(|&count| count > 0)?;
            let (variable, t) = fitting[self.rng.u32(..count).max(self.rng.u32(..count)) as usize];
            instance.t = instance.t.or(t.map(String::from));
            instance.variables.insert(0, variable.name.clone());
        }
        Some(instance)
    }

    fn concrete(&mut self, ty: &str, instance: &mut Instance) -> String {
        let (before, innermost) = ty.trim_end_matches(')').rsplit_once('(').unwrap_or(("", ty));
        let chosen = match innermost {
            "T" => &mut instance.t,
            "U" => &mut instance.u,
            "Result" => return self.result.clone(),
            _ => return ty.to_owned(),
        };
        let chosen = chosen.get_or_insert_with(|| self.storable_type());
        if before.is_empty() {
            chosen.clone()
        } else {
            format!("{before}({chosen}{}", &ty[before.len() + 2..])
        }
    }

    fn expand(&mut self, production: &Production, mut instance: Instance, mut context: Context) {
        let mut aliases: Vec<(&str, String)> = Vec::new();
        let mut open: Vec<Open> = Vec::new();
        for (position, line) in production.lines.iter().enumerate() {
            self.text.extend((position > 0).then_some('\n'));
            if let Some(block) = line.closes_block.then(|| open.pop()).flatten() {
                self.variables.truncate(block.variables);
                self.variables.extend(block.declared_after);
                context = block.outer;
            }
            let (mut current, outer_variables) = (context, self.variables.len());
            let (mut declared, mut declared_after) = (Vec::new(), Vec::new());
            for piece in &line.pieces {
                let start = self.text.len();
                match piece {
                    Piece::Text(text) => self.text += text,
                    Piece::Arrow => {
                        self.text += "=>";
                        self.variables.append(&mut declared);
                    }
                    Piece::Settings(change) => current.apply(*change),
                    Piece::Number(low, high) => self.text += &self.rng.u32(low..=high).to_string(),
                    Piece::Repeat(alias) => {
                        self.text +=
                            &aliases.iter().find(|(name, _)| name == alias).expect("the alias is set").1
                    }
                    Piece::Variable(_) => self.text.extend(instance.variables.pop()),
                    Piece::Expression(slot) => {
                        let ty = self.concrete(&slot.ty, &mut instance);
                        self.hole(&ty, current);
                    }
                    Piece::Declare { slot, after_block } => {
                        let name = self.fresh_name(slot.alias.as_deref().unwrap_or("v"));
                        self.text += &name;
                        let variable = Variable {
                            name,
                            ty: self.concrete(&slot.ty, &mut instance),
                            assignable: slot.assignable,
                        };
                        if *after_block { &mut declared_after } else { &mut declared }.push(variable);
                    }
                }
                if let Piece::Expression(Slot { alias: Some(alias), .. })
                | Piece::Variable(Slot { alias: Some(alias), .. })
                | Piece::Declare { slot: Slot { alias: Some(alias), .. }, .. } = piece
                {
                    aliases.push((alias, self.text[start..].to_owned()));
                }
            }
            if line.opens_block {
                open.push(Open {
                    outer: std::mem::replace(&mut context, current),
                    variables: outer_variables,
                    declared_after,
                });
            } else if line.pieces.iter().any(|piece| matches!(piece, Piece::Arrow)) {
                self.variables.truncate(outer_variables);
            }
            self.variables.append(&mut declared);
        }
    }

    fn hole(&mut self, ty: &str, context: Context) {
        match ty {
            "block" => self.block(context),
            "Late" => {
                self.text +=
                    &self.rng.u32(self.rounds / 2 + 1..=self.rounds + self.rounds / 4 + 1).to_string()
            }
            "locals" => {
                let printable = self.variables.iter().rev().filter(|variable| variable.ty != "Own");
                let names: Vec<&str> = printable
                    .take(self.rng.u32(2..8) as usize)
                    .map(|variable| variable.name.as_str())
                    .collect();
                write!(self.text, "[{}]", names.join(", ")).expect("a String accepts any text");
            }
            _ => self.derive(ty, context),
        }
    }

    /// The context of a new function, or of a round.
    pub fn start(&mut self, abilities: Abilities, budget: u32, length: usize) -> Context {
        (self.cost, self.budget, self.length_limit) = (0, budget, self.text.len() + length);
        Context { abilities, repeats: 1, expression_depth: 2, block_depth: 4 }
    }
}

/// Whether a type fits a pattern, and if so what `T` stands for.
fn unify<'a>(pattern: &str, ty: &'a str) -> Option<Option<&'a str>> {
    match pattern
        .trim_end_matches(')')
        .strip_suffix('T')
        .filter(|before| before.is_empty() || before.ends_with('('))
    {
        Some(before) => Some(Some(ty.strip_prefix(before)?.strip_suffix(&pattern[before.len() + 1..])?)),
        None => (pattern == ty).then_some(None),
    }
}
