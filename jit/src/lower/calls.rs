//! Calls of helpers and of other native code. Arguments are passed in memory, as a frame holds them.

use aipo_compiler::hir::FuncId;
use aipo_vm::native::helpers;
use aipo_vm::{Routine, Value};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;

use super::Lowering;
use crate::ir::{Helper, Id, Width};

fn signature_of(convention: CallConv, params: &[clif::Type], returns: &[clif::Type]) -> Signature {
    let abi = |types: &[clif::Type]| types.iter().copied().map(AbiParam::new).collect();
    Signature { params: abi(params), returns: abi(returns), call_conv: convention }
}

/// That of `NativeCode`.
pub fn signature(convention: CallConv) -> Signature {
    signature_of(convention, &[I64, I32], &[I64])
}

/// It takes the helper's address and then its three arguments.
pub fn stub_signature() -> Signature {
    signature_of(CallConv::PreserveAll, &[I64; 4], &[])
}

/// Through this stub a slow path costs the fast one no registers.
pub fn build_preserving_stub(code: &mut FunctionBuilder, convention: CallConv) {
    let entry = code.create_block();
    code.append_block_params_for_function_params(entry);
    code.switch_to_block(entry);
    let params = code.block_params(entry).to_vec();
    let helper = code.import_signature(signature_of(convention, &[I64; 3], &[]));
    code.ins().call_indirect(helper, params[0], &params[1..]);
    code.ins().return_(&[]);
    code.seal_all_blocks();
}

impl Lowering<'_> {
    pub(super) fn call_indirect(
        &mut self,
        callee: clif::Value,
        params: &'static [clif::Type],
        args: &[clif::Value],
    ) -> clif::Value {
        let convention = self.code.func.signature.call_conv;
        let import = || self.code.import_signature(signature_of(convention, params, &[I64]));
        let signature = *self.signatures.entry(params).or_insert_with(import);
        let call = self.code.ins().call_indirect(signature, callee, args);
        self.code.inst_results(call)[0]
    }

    /// Calls a function of two words.
    pub(super) fn call_address(&mut self, function: *const (), args: &[clif::Value; 2]) -> clif::Value {
        let callee = self.address(function as usize);
        self.call_indirect(callee, &[I64, I64], args)
    }

    pub(super) fn call_preserving(&mut self, helper: *const (), [a, b]: [clif::Value; 2]) {
        let args = [self.address(helper as usize), self.address(self.target.addresses.vm), a, b];
        self.code.ins().call(self.callees.preserving_stub, &args);
    }

    fn pass(&mut self, args: &[Id]) -> clif::Value {
        for (position, arg) in args.iter().enumerate() {
            let value = self.value(*arg);
            self.code.ins().stack_store(I64, value, self.arguments, 8 * position as i32);
        }
        self.code.ins().stack_addr(I64, self.arguments, 0)
    }

    pub(super) fn call_helper(&mut self, helper: Helper, args: &[Id]) -> clif::Value {
        let args = [self.address(self.target.addresses.vm), self.pass(args)];
        self.call_address(helper.address as *const (), &args)
    }

    pub(super) fn call_function(&mut self, function: Option<FuncId>, args: &[Id]) -> clif::Value {
        // A function that is no closure never reads that register.
        let has_closure = self.graph.as_word(args[args.len() - 1]).is_none_or(Value::is_object);
        let (context, frame) =
            (self.value(args[0]), self.pass(&args[2..args.len() - usize::from(!has_closure)]));
        let context = self.code.ins().ireduce(I32, context);
        if (function, 0) == (Some(self.target.entry.function), self.target.entry.pc) {
            let call = self.code.ins().call(self.callees.itself, &[frame, context]);
            return self.code.inst_results(call)[0];
        }
        let routine = self.value(args[1]);
        let native = self.read(Width::Full, routine, std::mem::offset_of!(Routine, native));
        let [direct, missing, done] = [(); 3].map(|()| self.code.create_block());
        self.code.ins().brif(native, direct, &[], missing, &[]);

        self.switch_to(missing, true);
        let helper = self.address(helpers::call_function as *const () as usize);
        let vm = self.address(self.target.addresses.vm);
        let result = self.call_indirect(helper, &[I64, I32, I64, I64], &[frame, context, vm, routine]);
        self.code.ins().jump(done, &[result.into()]);

        self.switch_to(direct, false);
        let result = self.call_indirect(native, &[I64, I32], &[frame, context]);
        self.code.ins().jump(done, &[result.into()]);
        self.switch_to(done, false);
        self.code.append_block_param(done, I64)
    }

    pub(super) fn stack_has_room(&mut self) -> clif::Value {
        let address = self.address(self.target.addresses.stack_limit);
        let (limit, here) = (self.read(Width::Full, address, 0), self.code.ins().get_stack_pointer(I64));
        self.code.ins().icmp(IntCC::UnsignedGreaterThan, here, limit)
    }
}
