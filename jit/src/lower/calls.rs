//! Calls of helpers and of other native code. Arguments are passed in memory, as a frame holds them.

use aipo_compiler::hir::FuncId;
use aipo_vm::native::Addresses;
use aipo_vm::{Routine, Value};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;

use super::{Lowering, TRUSTED};
use crate::ir::{Helper, Id, Width};

fn signature_of(convention: CallConv, params: &[clif::Type], returns: &[clif::Type]) -> Signature {
    let abi = |types: &[clif::Type]| types.iter().copied().map(AbiParam::new).collect();
    Signature { params: abi(params), returns: abi(returns), call_conv: convention }
}

/// That of `NativeCode`.
pub fn signature(convention: CallConv) -> Signature {
    signature_of(convention, &[I64, I32], &[I64])
}

pub fn stub_signature() -> Signature {
    signature_of(CallConv::PreserveAll, &[], &[])
}

/// Through this stub a slow path costs the fast one no registers. The transfer area holds a helper's
/// address and its two arguments after the `Vm`, and then its result.
pub fn build_preserving_stub(code: &mut FunctionBuilder, convention: CallConv, addresses: Addresses) {
    let entry = code.create_block();
    code.switch_to_block(entry);
    let [vm, transfer] =
        [addresses.vm, addresses.transfer].map(|address| code.ins().iconst(I64, address as i64));
    let [helper, a, b] = [0, 8, 16].map(|offset| code.ins().load(I64, TRUSTED, transfer, offset));
    let signature = code.import_signature(signature_of(convention, &[I64; 3], &[I64]));
    let call = code.ins().call_indirect(signature, helper, &[vm, a, b]);
    let (result, transfer) = (code.inst_results(call)[0], code.ins().iconst(I64, addresses.transfer as i64));
    code.ins().store(TRUSTED, result, transfer, 0);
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
        let import = || self.code.func.import_signature(signature_of(convention, params, &[I64]));
        let signature = *self.signatures.entry(params).or_insert_with(import);
        let call = self.code.ins().call_indirect(signature, callee, args);
        self.code.func.dfg.first_result(call)
    }

    /// Gives the address of the helper's result.
    pub(super) fn call_preserving(&mut self, helper: *const (), args: &[clif::Value]) -> clif::Value {
        let (transfer, helper) =
            (self.address(self.target.addresses.transfer), self.address(helper as usize));
        for (position, value) in [helper].iter().chain(args).enumerate() {
            self.write(Width::Full, *value, transfer, 8 * position);
        }
        self.code.ins().call(self.callees.preserving_stub, &[]);
        transfer
    }

    fn pass(&mut self, args: &[Id]) -> clif::Value {
        for (position, arg) in args.iter().enumerate() {
            let value = self.value(*arg);
            self.code.ins().stack_store(I64, value, self.arguments, 8 * position as i32);
        }
        self.code.ins().stack_addr(I64, self.arguments, 0)
    }

    pub(super) fn call_helper(&mut self, call: Id, helper: Helper) -> clif::Value {
        let args = [self.address(self.target.addresses.vm), self.pass(&self.graph[call].args)];
        self.give_up_for_call(call);
        let callee = self.address(helper.address);
        self.call_indirect(callee, &[I64, I64], &args)
    }

    pub(super) fn call_function(&mut self, call: Id, function: Option<FuncId>) -> clif::Value {
        let args = &self.graph[call].args;
        // A function that is no closure never reads that register.
        let has_closure = self.graph.as_word(args[args.len() - 1]).is_none_or(Value::is_object);
        let (frame, context) =
            (self.pass(&args[2..args.len() - usize::from(!has_closure)]), self.value(args[0]));
        let (context, routine) = (self.code.ins().ireduce(I32, context), self.value(args[1]));
        self.give_up_for_call(call);
        if (function, 0) == (Some(self.target.entry.function), self.target.entry.pc) {
            let call = self.code.ins().call(self.callees.itself, &[frame, context]);
            return self.code.func.dfg.first_result(call);
        }
        let code = self.read(Width::Full, routine, std::mem::offset_of!(Routine, entry));
        self.call_indirect(code, &[I64, I32, I64], &[frame, context, routine])
    }

    pub(super) fn stack_has_room(&mut self) -> clif::Value {
        let (here, address) =
            (self.code.ins().get_stack_pointer(I64), self.address(self.target.addresses.stack_limit));
        let limit = self.read(Width::Full, address, 0);
        self.code.ins().icmp(IntCC::UnsignedGreaterThan, here, limit)
    }
}
