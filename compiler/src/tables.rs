//! What the compiler knows about everything declared so far, beyond what HIR records.
//!
//! A compilation works on a clone, so one that fails leaves no trace.

use std::path::PathBuf;
use std::rc::Rc;

use aipo_syntax::Span;
use aipo_syntax::ast::{SmolStr, VariantForm};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hir::{
    Class, Expr, FuncId, GlobalId, InterfaceId, Kind, LocalId, PrimId, Program, Symbol, TypeForm, TypeId,
    TypeTest,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(u32);
entity_impl!(ModuleId);

impl ModuleId {
    /// The module of the entry file, and of all code appended to an open program.
    pub const ROOT: ModuleId = ModuleId(0);
}

pub type Names = FxHashMap<SmolStr, Entity>;

#[derive(Clone, Default)]
pub struct Tables {
    pub program: Program,
    pub modules: PrimaryMap<ModuleId, Module>,
    /// By canonical path.
    pub loaded: FxHashMap<PathBuf, ModuleId>,
    /// For each name, the modules in which it is public.
    pub publishers: FxHashMap<SmolStr, Vec<ModuleId>>,
    pub signatures: SecondaryMap<FuncId, Rc<Signature>>,
    pub types: SecondaryMap<TypeId, TypeInfo>,
    pub interfaces: SecondaryMap<InterfaceId, Vec<(SmolStr, Signature)>>,
    pub globals: SecondaryMap<GlobalId, Variable>,
    /// The mutable fields of types that have an invariant.
    pub guarded_fields: FxHashSet<Symbol>,
    /// In an interactive session, the variable behind each name of the root module.
    pub slots: FxHashMap<SmolStr, GlobalId>,
    /// The functions that are reached through such a variable, so that they can be redefined.
    pub redefinable: FxHashMap<FuncId, GlobalId>,
    /// What has been linked from the library, by key.
    pub linked: Names,
    /// By the start of the item and the name, since several kinds may share a method.
    pub linked_methods: FxHashMap<(usize, SmolStr), FuncId>,
    /// The standard modules that exist as Dicts.
    pub module_dicts: FxHashMap<SmolStr, GlobalId>,
    /// The member names that code looks up at run time.
    pub mentioned: FxHashSet<Symbol>,
    /// The flag keeps the library's private names apart from the same spellings in user code.
    symbols: FxHashMap<(SmolStr, bool), Symbol>,
}

impl Tables {
    pub fn intern(&mut self, name: &str, in_library: bool) -> Symbol {
        let key = (name.into(), in_library && name.starts_with("__"));
        *self.symbols.entry(key).or_insert_with(|| self.program.symbols.push(name.into()))
    }

    /// The struct or enum whose methods and invariant apply to values of a type.
    pub fn owner(&self, ty: TypeId) -> TypeId {
        match self.program.types[ty].form {
            TypeForm::Variant { of, .. } => of,
            _ => ty,
        }
    }

    /// A type followed by its variants, if it has any.
    pub fn family(&self, ty: TypeId) -> impl Iterator<Item = TypeId> + use<> {
        let variants = match self.program.types[ty].form {
            TypeForm::Enum { variants } => variants,
            _ => 0,
        };
        (0..=variants).map(move |offset| TypeId::from_u32(ty.as_u32() + offset))
    }
}

/// What a name denotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    Local(LocalId),
    Global(GlobalId),
    Function(FuncId),
    /// A struct, an enum or a variant.
    Type(TypeId),
    Interface(InterfaceId),
    Namespace(ModuleId),
    Kind(Kind),
    StandardModule(Symbol),
    Primitive(PrimId),
    /// A constant of the library.
    Int(i64),
    /// A constant of the library, as its bits.
    Float(u64),
}

#[derive(Clone, Default)]
pub struct Module {
    pub declared: Names,
    pub imported: Names,
    pub public: Names,
    /// What earlier compilations left in the root module of an open program.
    pub earlier: Names,
    pub imports: Vec<ModuleId>,
}

impl Module {
    /// Each hides those after it.
    fn scopes(&self) -> [&Names; 3] {
        [&self.declared, &self.imported, &self.earlier]
    }

    /// What a name that the module declares or imports denotes.
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.scopes().into_iter().find_map(|names| names.get(name)).copied()
    }

    /// All that [`Module::find`] knows. A name may repeat.
    pub fn names(&self) -> impl Iterator<Item = &SmolStr> {
        self.scopes().into_iter().flat_map(Names::keys)
    }
}

#[derive(Clone, Default)]
pub struct Signature {
    /// With the receiver first, if there is one.
    pub params: Vec<Parameter>,
    pub result: Option<Contract>,
    pub is_async: bool,
    pub has_receiver: bool,
    pub deprecation: Option<Deprecation>,
}

#[derive(Clone, Default)]
pub struct Parameter {
    pub name: SmolStr,
    pub mutable: bool,
    pub optional: bool,
    pub contract: Option<Contract>,
}

/// A resolved annotation.
#[derive(Clone)]
pub struct Contract {
    pub test: TypeTest,
    pub written: SmolStr,
}

#[derive(Clone)]
pub struct Deprecation {
    pub reason: Option<String>,
}

#[derive(Clone, Default)]
pub struct TypeInfo {
    pub fields: Vec<FieldInfo>,
    pub positions: FxHashMap<Symbol, u32>,
    /// Methods and receiverless functions. A variant has none of its own.
    pub functions: FxHashMap<Symbol, FuncId>,
    pub init: Option<FuncId>,
    pub variants: FxHashMap<SmolStr, TypeId>,
    /// The names of the variants' fields, which hide the enum's methods.
    pub payload_names: FxHashSet<Symbol>,
    pub variant_form: Option<VariantForm>,
    /// The function of a tuple variant.
    pub constructor: Option<FuncId>,
    pub deprecation: Option<Deprecation>,
    pub in_library: bool,
}

#[derive(Clone)]
pub struct FieldInfo {
    pub contract: Option<Contract>,
    /// Uses no local, so it can be copied into each construction.
    pub default: Option<Expr>,
}

#[derive(Clone, Copy, Default)]
pub struct Variable {
    pub declared: Span,
    pub mutable: bool,
    /// Its known type, unless it is assigned somewhere.
    pub class: Option<Class>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Ordinary,
    /// `self` in a method or hook.
    Receiver,
    /// A parameter, while the defaults are evaluated and before the contracts are checked.
    Unchecked,
    /// A parameter annotated `T?`.
    Optional(Class),
    /// The name after `failed`.
    Caught,
    /// A local `fn`.
    Function(FuncId),
}
