//! Reads the words that native code may be holding: its stack frames and the registers it saved.

use std::arch::asm;
use std::hint::black_box;

/// An address in the caller's stack frame.
#[inline(always)]
pub fn stack_pointer() -> usize {
    let local = 0_u64;
    black_box(&raw const local) as usize
}

/// Visits the callee-saved registers, and the stack from here up to `base`.
#[inline(never)]
pub fn scan(base: usize, mut visit: impl FnMut(u64)) {
    let mut registers = [0; 12];
    let top = save_registers(&mut registers);
    registers.into_iter().for_each(&mut visit);
    for address in (top..base).step_by(8) {
        visit(read_word(address));
    }
}

/// Gives the stack pointer. A register that was reused since native code ran is saved above it.
#[inline(always)]
fn save_registers(registers: &mut [u64; 12]) -> usize {
    let top;
    // SAFETY: it writes only within `registers`.
    unsafe {
        cfg_select! {
            target_arch = "x86_64" => {
                asm!(
                    "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12", "mov [rax + 24], r13",
                    "mov [rax + 32], r14", "mov [rax + 40], r15", "mov [rax + 48], rsi", "mov [rax + 56], rdi",
                    "mov rax, rsp",
                    inout("rax") registers.as_mut_ptr() as usize => top,
                );
            }
            target_arch = "aarch64" => {
                asm!(
                    "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
                    "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "mov x0, sp",
                    inout("x0") registers.as_mut_ptr() as usize => top,
                );
            }
            // No native code runs elsewhere.
            _ => { top = registers.as_ptr() as usize; }
        }
    }
    top
}

fn read_word(address: usize) -> u64 {
    // SAFETY: the address is aligned, and lies in the part of this thread's stack that is in use.
    unsafe { (address as *const u64).read_volatile() }
}
