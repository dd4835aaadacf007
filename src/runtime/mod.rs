//! A runtime that a host loads code into and calls.

mod time;

use std::path::Path;
use std::sync::Arc;

use aipo_compiler::hir::Class;
use aipo_compiler::{Compiler, Definition, Loader, MemoryLoader, Mode};
use aipo_vm::{Outcome, Value, Vm};

use crate::host_function::{self, HostFunction};
use crate::values::{Arguments, FromValue, Handle, IntoValue};
use crate::{Config, Error, Report, Result, program};

/// One Aipo world: its code, its variables, its heap, its tasks and its virtual clock.
///
/// It stays on the thread that made it. Any number may exist at once, and they share nothing. After
/// a fault all its tasks are gone, its variables keep their values, and it can be called again.
pub struct Runtime {
    compiler: Compiler,
    vm: Box<Vm>,
    /// What each entry from the host may burn.
    fuel: u64,
    warnings: Vec<crate::Diagnostic>,
}

/// What can be called: a top-level name, or a [`Handle`], which spares the look-up.
pub trait Callee {
    #[doc(hidden)]
    fn resolve(self, runtime: &Runtime) -> Result<Value>;
}

impl Callee for &str {
    fn resolve(self, runtime: &Runtime) -> Result<Value> {
        runtime.lookup(self)
    }
}

impl Callee for &Handle {
    #[inline]
    fn resolve(self, runtime: &Runtime) -> Result<Value> {
        Ok(self.value(&runtime.vm)?)
    }
}

impl Default for Runtime {
    fn default() -> Runtime {
        Runtime::new(&Config::default())
    }
}

impl Runtime {
    /// A runtime whose code cannot import anything.
    pub fn new(config: &Config) -> Runtime {
        Runtime::with_loader(config, MemoryLoader::default())
    }

    /// A runtime whose imports come from a loader, such as [`FileLoader`](crate::FileLoader).
    pub fn with_loader(config: &Config, loader: impl Loader + 'static) -> Runtime {
        Runtime::in_mode(Mode::Open, config, Box::new(loader))
    }

    /// As [`Runtime::with_loader`], but code that was loaded earlier also sees a function or
    /// variable that is declared again. That suits a REPL, or reloading a script.
    pub fn interactive(config: &Config, loader: impl Loader + 'static) -> Runtime {
        Runtime::in_mode(Mode::Interactive, config, Box::new(loader))
    }

    fn in_mode(mode: Mode, config: &Config, loader: Box<dyn Loader>) -> Runtime {
        let compiler = Compiler::new(aipo_stdlib::LIBRARY, mode, loader);
        let vm = config.machine(Arc::new(compiler.program().clone()));
        Runtime { fuel: vm.fuel(), compiler, vm, warnings: Vec::new() }
    }

    /// Gives code that is loaded later a built-in function, called `name` or `module.name`.
    pub fn register<S, F: HostFunction<S>>(&mut self, name: &str, function: F) -> Result<()> {
        let index = self.vm.host_functions.len() as u32;
        let declared = self.compiler.declare_host_function(name, Some(F::ARITY), index);
        declared.map_err(|refusal| Error::Name(refusal.to_string()))?;
        self.vm.host_functions.push(host_function::adapt(name, function));
        Ok(())
    }

    /// Compiles a file's contents and runs its top-level code. The path names it in errors, and is
    /// where the search for its imports starts. If it does not compile, nothing changes.
    pub fn load(&mut self, path: impl AsRef<Path>, source: impl AsRef<[u8]>) -> Result<()> {
        self.compile_and_run(path.as_ref(), source.as_ref()).map(drop)
    }

    /// Loads a file from disk. Its imports still go through the runtime's loader.
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let source =
            crate::FileLoader.read(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
        self.load(path, source)
    }

    /// Loads code, and gives the value of its final expression, or else `none`.
    pub fn eval<T: FromValue>(&mut self, source: &str) -> Result<T> {
        let value = self.compile_and_run(Path::new("<eval>"), source.as_bytes())?;
        self.result(value)
    }

    fn compile_and_run(&mut self, path: &Path, source: &[u8]) -> Result<Value> {
        self.warnings = program::compile(&mut self.compiler, path, source)?.warnings;
        program::with_room_for_trees(|| self.vm.load(Arc::new(self.compiler.program().clone())));
        self.enter(Vm::run_main)
    }

    /// Runs a function to its end. While it sleeps or awaits, other tasks run and time passes.
    #[inline]
    pub fn call<T: FromValue>(&mut self, callee: impl Callee, arguments: impl Arguments) -> Result<T> {
        let (arguments, callee) = (arguments.into_values(self.importing())?, callee.resolve(self)?);
        let value = self.enter(|vm| vm.call(callee, arguments.as_ref()))?;
        self.result(value)
    }

    /// Reads a top-level variable, function or type.
    pub fn get<T: FromValue>(&self, name: &str) -> Result<T> {
        self.result(self.lookup(name)?)
    }

    /// Assigns a top-level `var`.
    pub fn set(&mut self, name: &str, value: impl IntoValue) -> Result<()> {
        match self.compiler.lookup(name) {
            Some(Definition::Variable(global)) if self.vm.program.globals[global].assigned => {
                let value = value.into_value(self.importing())?;
                self.vm.set_global(global, value);
                Ok(())
            }
            _ => Err(Error::Name(format!("there is no top-level `var` called '{name}'"))),
        }
    }

    /// Copies a value in once, to be passed many times.
    pub fn hold(&mut self, value: impl IntoValue) -> Result<Handle> {
        let value = value.into_value(self.importing())?;
        Ok(Handle::new(value, &self.vm))
    }

    /// Copies out what a handle holds.
    pub fn read<T: FromValue>(&self, handle: &Handle) -> Result<T> {
        self.result(handle.value(&self.vm)?)
    }

    /// A value as `string.repr` shows it.
    pub fn repr(&self, handle: &Handle) -> Result<String> {
        let mut text = String::new();
        let shown = aipo_vm::display::display_quoted(&self.vm.program, handle.value(&self.vm)?, &mut text);
        shown.map(|()| text).map_err(|stop| Error::stopped(stop, self.compiler.sources()))
    }

    /// The names that code can use at the top level, with `module.member` for each module, sorted.
    pub fn names(&self) -> Vec<String> {
        self.compiler.names()
    }

    /// Takes the warnings of the latest compilation, and one for each task that has failed with
    /// nothing to await it.
    pub fn take_warnings(&mut self) -> Report {
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.extend(crate::report::unobserved_failures(&mut self.vm));
        Report::new(warnings, self.compiler.sources())
    }

    /// What the latest entry from the host burned, if [`Config::fuel`] is set.
    pub fn fuel_used(&self) -> u64 {
        self.fuel - self.vm.fuel()
    }

    /// An upper bound on the bytes of live data, which [`Config::max_memory`] limits.
    pub fn memory_used(&self) -> usize {
        self.vm.heap.used_bytes()
    }

    #[doc(hidden)]
    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    fn lookup(&self, name: &str) -> Result<Value> {
        let value = self.compiler.lookup(name).and_then(|definition| match definition {
            Definition::Function(function) => Some(Value::function(function)),
            Definition::Variable(global) => self.vm.global(global),
            Definition::Type(ty) => Some(Value::type_value(Class::Declared(ty))),
        });
        value.ok_or_else(|| Error::Name(format!("'{name}' is not defined")))
    }

    /// To be called before the first value of an operation is copied in, when none is in flight. The
    /// Aipo code may never allocate, and then nothing else would collect what the host has made.
    #[inline]
    fn importing(&mut self) -> &mut Vm {
        self.vm.collect_if_due();
        &mut self.vm
    }

    /// Every run of Aipo code goes through here.
    #[inline]
    fn enter<T>(&mut self, run: impl FnOnce(&mut Vm) -> Outcome<T>) -> Result<T> {
        self.vm.set_fuel(self.fuel);
        let outcome = run(&mut self.vm);
        let settled = self.vm.check_memory().and(self.vm.host.flush());
        outcome.and_then(|value| settled.map(|()| value)).map_err(|stop| {
            self.vm.drop_tasks();
            Error::stopped(stop, self.compiler.sources())
        })
    }

    #[inline]
    fn result<T: FromValue>(&self, value: Value) -> Result<T> {
        match value.as_failure() {
            Some(failure) => Err(Error::Failure(failure.message().as_str().to_owned())),
            None => Ok(T::from_value(value, &self.vm)?),
        }
    }
}
