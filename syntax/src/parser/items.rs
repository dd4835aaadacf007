//! The top level of a file: items, their directives, and the statements between them.

use super::{Context, Parsed, Parser};
use crate::ast::{
    Directive, FieldDecl, File, Ident, Item, ItemKind, Param, PayloadField, Signature, Variant, VariantForm,
};
use crate::lexer::{Kind, is_name_character};
use crate::{Code, Diagnostic, Mode};

impl Parser<'_> {
    pub(super) fn file(&mut self) -> File {
        let mut file = File::default();
        self.entries(|_| false, |p| p.top_level_entry(&mut file));
        file
    }

    fn top_level_entry(&mut self, file: &mut File) -> Parsed<()> {
        let mut directives = Vec::new();
        while self.peek() == Kind::Directive {
            directives.push(self.directive());
            self.skip_newline();
        }
        let start = self.span();
        if self.at_legacy("impl") {
            file.items.append(&mut self.impl_block()?);
            // A `#!todo` on the block warns once.
            if let Some(last) = file.items.last_mut().filter(|last| last.span.start > start.start) {
                last.directives.extend(directives.into_iter().filter(|directive| directive.name == "todo"));
            }
        } else if let Some(kind) = self.item()? {
            file.items.push(Item { directives, kind, span: self.since(start) });
        } else if let Some(directive) = directives.last() {
            let note = "for a comment, put a space after the `#`";
            self.error(directive.span, "a directive must be followed by a declaration", note);
        } else {
            file.statements.push(self.statement()?);
        }
        Ok(())
    }

    fn directive(&mut self) -> Directive {
        let line = self.text_at(self.at)["#!".len()..].trim();
        let (name, argument) = line.split_at(line.find(|c| !is_name_character(c)).unwrap_or(line.len()));
        Directive { name: name.into(), argument: argument.trim_start().to_owned(), span: self.bump() }
    }

    fn at_legacy(&self, word: &str) -> bool {
        self.peek() == Kind::Ident && self.peek_next() == Kind::Ident && self.text_at(self.at) == word
    }

    /// Gives `None`, and takes nothing, if no item starts here.
    fn item(&mut self) -> Parsed<Option<ItemKind>> {
        let kind = match (self.peek(), self.peek_next()) {
            (Kind::Ident, Kind::Colon) | (Kind::Async, Kind::Ident) => self.method()?,
            (Kind::Ident, Kind::ColonColon) => self.batch()?,
            (Kind::Fn | Kind::Async, _) => {
                let (name, function) = self.named_function()?;
                ItemKind::Function { name, function }
            }
            (Kind::Struct, _) => {
                let (name, fields) = self.declaration(Self::field)?;
                ItemKind::Struct { name, fields }
            }
            (Kind::Enum, _) => {
                let (name, variants) = self.declaration(Self::variant)?;
                ItemKind::Enum { name, variants }
            }
            (Kind::Interface, _) => {
                let (name, methods) = self.declaration(Self::interface_method)?;
                ItemKind::Interface { name, methods }
            }
            (Kind::Import, _) => self.import()?,
            (Kind::Export, _) => self.export()?,
            (Kind::Let | Kind::Var, _) if self.mode == Mode::Library => {
                let mutable = self.peek() == Kind::Var;
                self.bump();
                ItemKind::Variable { mutable, name: self.ident()?, value: self.initializer()? }
            }
            _ if self.at_legacy("satisfy") => {
                self.bump();
                let owner = self.word();
                self.expect(Kind::Colon)?;
                ItemKind::Satisfy { owner, interfaces: self.separated(Kind::Comma, Self::ident)? }
            }
            _ => return Ok(None),
        };
        Ok(Some(kind))
    }

    /// A keyword, a name, and members in braces.
    fn declaration<T>(&mut self, member: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<(Ident, Vec<T>)> {
        self.bump();
        Ok((self.ident()?, self.body(Context::LISTED, member)?))
    }

    fn field(&mut self) -> Parsed<FieldDecl> {
        if self.peek() == Kind::Fn {
            let note = "declare a method after the struct, as `Type:name() { ... }`";
            return Err(self.expected_because("a field", note));
        }
        let (is_var, is_fixed) = (self.eat(Kind::Var), self.eat(Kind::Fixed));
        let name = self.ident()?;
        let (annotation, default) = (self.annotation_after(Kind::Colon)?, self.default()?);
        self.eat(Kind::Comma);
        Ok(FieldDecl { name, mutable: is_var && !is_fixed, annotation, default })
    }

    fn variant(&mut self) -> Parsed<Variant> {
        let name = self.ident()?;
        self.skip_newline();
        let (form, fields) = match self.peek() {
            Kind::OpenParen => {
                (VariantForm::Tuple, self.list(Kind::OpenParen, Kind::CloseParen, Self::tuple_field)?)
            }
            Kind::OpenBrace => {
                (VariantForm::Fields, self.list(Kind::OpenBrace, Kind::CloseBrace, Self::named_field)?)
            }
            _ => (VariantForm::Unit, Vec::new()),
        };
        self.eat(Kind::Comma);
        Ok(Variant { name, form, fields })
    }

    fn tuple_field(&mut self) -> Parsed<PayloadField> {
        if self.peek_next() == Kind::Colon {
            return self.named_field();
        }
        Ok(PayloadField { name: None, annotation: Some(self.annotation()?) })
    }

    fn named_field(&mut self) -> Parsed<PayloadField> {
        Ok(PayloadField { name: Some(self.ident()?), annotation: self.annotation_after(Kind::Colon)? })
    }

    fn interface_method(&mut self) -> Parsed<(Ident, Signature)> {
        let is_async = self.eat(Kind::Async);
        self.eat(Kind::Fn);
        Ok((self.ident()?, self.signature(is_async)?))
    }

    fn method(&mut self) -> Parsed<ItemKind> {
        let start = self.span();
        let async_first = self.eat(Kind::Async);
        let owner = self.ident()?;
        self.expect(Kind::Colon)?;
        if self.peek() == Kind::Invariant && !async_first {
            return self.invariant(owner);
        }
        let is_async = async_first || self.eat(Kind::Async);
        let keyword_allowed =
            self.peek() == Kind::Init || (self.mode == Mode::Library && self.peek().is_keyword());
        let name = if keyword_allowed { self.word() } else { self.ident()? };
        if self.peek() != Kind::OpenParen {
            let note = "`Type:name(...)` declares a method; a variable is declared by `let`, without a type";
            return Err(self.expected_because("`(`", note));
        }
        let mut function = self.function(start, is_async)?;
        add_receiver(&mut function.signature, &name);
        Ok(ItemKind::Method { owner, name, function })
    }

    fn invariant(&mut self, owner: Ident) -> Parsed<ItemKind> {
        self.bump();
        if self.eat(Kind::OpenParen) {
            self.expect(Kind::CloseParen)?;
        }
        Ok(ItemKind::Invariant { owner, conditions: self.body(Context::FREE, Self::expression)? })
    }

    fn batch(&mut self) -> Parsed<ItemKind> {
        let owner = self.word();
        let span = self.bump();
        if self.peek() != Kind::OpenBracket {
            let diagnostic = Diagnostic::new(Code::InvalidBatch, span, "expected `[` after `::`")
                .with_note("`Type::[f, g]` makes functions into methods; a member is reached with `.`");
            return Err(self.report(diagnostic));
        }
        Ok(ItemKind::Batch {
            owner,
            functions: self.list(Kind::OpenBracket, Kind::CloseBracket, Self::ident)?,
        })
    }

    fn import(&mut self) -> Parsed<ItemKind> {
        self.bump();
        if self.peek() != Kind::Ident {
            return Err(self.expected_because("a module name", "write `import name` or `import name: a, b`"));
        }
        let path = self.separated(Kind::Dot, Self::ident)?;
        let alias = if self.eat(Kind::As) { Some(self.ident()?) } else { None };
        let names =
            if self.eat(Kind::Colon) { self.separated(Kind::Comma, Self::ident)? } else { Vec::new() };
        Ok(ItemKind::Import { path, alias, names })
    }

    fn export(&mut self) -> Parsed<ItemKind> {
        self.bump();
        if self.peek() != Kind::Ident {
            return Err(self.expected_because("a name", "`export a, b` stands apart from the declarations"));
        }
        Ok(ItemKind::Export(self.separated(Kind::Comma, Self::ident)?))
    }

    fn impl_block(&mut self) -> Parsed<Vec<Item>> {
        self.bump();
        let owner = self.word();
        self.body(Context::FREE, |p| {
            let start = p.span();
            let kind = p.impl_member(owner.clone())?;
            Ok(Item { directives: Vec::new(), kind, span: p.since(start) })
        })
    }

    fn impl_member(&mut self, owner: Ident) -> Parsed<ItemKind> {
        let (name, function) = match self.peek() {
            Kind::Invariant => return self.invariant(owner),
            Kind::Fn | Kind::Async => self.named_function()?,
            Kind::Init => {
                let name = self.word();
                let mut function = self.function(name.span, false)?;
                add_receiver(&mut function.signature, &name);
                (name, function)
            }
            _ => return Err(self.expected("`fn`, `init` or `invariant`")),
        };
        Ok(ItemKind::Method { owner, name, function })
    }
}

/// Inserts the `self` that a method may leave out. That of `init` is always mutable.
fn add_receiver(signature: &mut Signature, method: &Ident) {
    if !signature.has_receiver() {
        let name = Ident { text: "self".into(), span: method.span };
        signature.params.insert(0, Param { name, mutable: false, annotation: None, default: None });
    }
    signature.params[0].mutable |= method.text == "init";
}
