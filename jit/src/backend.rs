//! Optimises a graph and has Cranelift turn it into executable code, which it owns.

use std::mem::ManuallyDrop;
use std::time::{Duration, Instant};

use aipo_vm::native::{Addresses, Exit, NativeCode};
use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, default_libcall_names};

use crate::ir::Graph;
use crate::lower::{self, Callees, Target};
use crate::{Dump, passes};

/// Address space, not memory. Past it, nothing more is compiled.
const CODE_SPACE: usize = 256 << 20;

pub struct Job {
    /// What a profiler calls the code.
    pub name: String,
    pub graph: Graph,
    pub target: Target,
    pub dump: Option<Dump>,
}

pub struct Compiled {
    pub target: Target,
    /// The code and its size, or why there is none.
    pub code: Result<(NativeCode, usize), String>,
    pub time: Duration,
    pub dump: String,
}

pub struct Backend {
    module: ManuallyDrop<JITModule>,
    context: Context,
    preserving_stub: FuncId,
    /// The code points into these.
    exits: Vec<Box<[Exit]>>,
}

fn host() -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    let chosen = [
        ("opt_level", "none"),
        ("enable_verifier", verifies),
        ("log2_min_function_alignment", "5"),
        ("unwind_info", "false"),
        ("preserve_frame_pointers", "true"),
        ("is_pic", "false"),
    ];
    chosen.into_iter().try_for_each(|(name, value)| flags.set(name, value)).map_err(text)?;
    cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(text)
}

fn text(error: impl std::fmt::Debug) -> String {
    format!("{error:?}")
}

impl Backend {
    pub fn new(addresses: Addresses) -> Result<Backend, String> {
        let mut builder = JITBuilder::with_isa(host()?, default_libcall_names());
        builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(CODE_SPACE).map_err(text)?));
        let mut module = JITModule::new(builder);
        let preserving_stub =
            module.declare_function("stub", Linkage::Local, &lower::stub_signature()).map_err(text)?;
        let mut backend = Backend {
            context: module.make_context(),
            module: ManuallyDrop::new(module),

            preserving_stub,
            exits: Vec::new(),
        };
        backend.context.func.signature = lower::stub_signature();
        let mut scratch = FunctionBuilderContext::new();
        let mut code = FunctionBuilder::new(&mut backend.context.func, &mut scratch);
        lower::build_preserving_stub(&mut code, backend.module.isa().default_call_conv(), addresses);
        code.finalize(backend.module.target_config());
        backend.module.define_function(preserving_stub, &mut backend.context).map_err(text)?;
        Ok(backend)
    }

    pub fn compile(&mut self, mut job: Job) -> Compiled {
        let (started, mut dump) = (Instant::now(), String::new());
        passes::optimise(&mut job.graph);
        let code = self.generate(&mut job, &mut dump);
        Compiled { target: job.target, code, time: started.elapsed(), dump }
    }

    fn generate(&mut self, job: &mut Job, dump: &mut String) -> Result<(NativeCode, usize), String> {
        let (module, context) = (&mut *self.module, &mut self.context);
        module.clear_context(context);
        context.func.signature = lower::signature(module.isa().default_call_conv());
        // Under `perf record`, Cranelift lists this name in the process's perf map.
        let name = format!("{} #{}", job.name, self.exits.len());
        let id = module.declare_function(&name, Linkage::Local, &context.func.signature).map_err(text)?;
        let [itself, preserving_stub] =
            [id, self.preserving_stub].map(|id| module.declare_func_in_func(id, &mut context.func));
        let optimised = (job.dump == Some(Dump::Ssa)).then(|| job.graph.to_string());
        let exits =
            lower::lower(&mut job.graph, job.target, Callees { itself, preserving_stub }, &mut context.func)
                .ok_or("too many values are live at once")?;
        self.exits.push(exits);
        context.set_disasm(job.dump == Some(Dump::Asm));
        let defined = module.define_function(id, context);
        debug_assert!(defined.is_ok(), "{defined:?}\n{}", job.graph);
        defined.map_err(text)?;
        module.finalize_definitions().map_err(text)?;
        let compiled = context.compiled_code().ok_or("there is no code")?;
        *dump = match job.dump {
            Some(Dump::Ssa) => optimised.unwrap_or_default(),
            Some(Dump::Clif) => context.func.display().to_string(),
            Some(Dump::Asm) => compiled.vcode.clone().unwrap_or_default(),
            None => String::new(),
        };
        // SAFETY: the function was built with the signature of `NativeCode`, and is finalised.
        let native =
            unsafe { std::mem::transmute::<*const u8, NativeCode>(module.get_finalized_function(id)) };
        Ok((native, compiled.code_buffer().len()))
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        // SAFETY: the tier drops its backend only once the `Vm` can run none of the code, and the
        // module is not used again.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() };
    }
}
