//! The call stacks that were sampled, and the time that each stands for.

use std::collections::HashMap;
use std::time::Duration;

use aipo_syntax::Span;
use aipo_vm::Activation;

/// Of a deeper stack, the frames in the middle are left out.
const KEPT_FRAMES: usize = 128;

#[derive(Default)]
pub struct Samples {
    pub count: usize,
    /// Each stack is innermost first: the name of a function, and the place where it stood.
    pub stacks: HashMap<Vec<(String, Span)>, Duration>,
}

impl Samples {
    pub fn add(&mut self, stack: &[Activation], weight: Duration) {
        if stack.is_empty() {
            return;
        }
        let mut frames: Vec<&Activation> = stack.iter().collect();
        // A direct recursion counts as its innermost call.
        frames.dedup_by(|outer, inner| outer.function == inner.function && outer.function != ANONYMOUS);
        if frames.len() > KEPT_FRAMES {
            frames.drain(KEPT_FRAMES / 2..frames.len() - KEPT_FRAMES / 2);
        }
        let frames = frames.into_iter().map(|frame| (frame.function.clone(), frame.span)).collect();
        *self.stacks.entry(frames).or_default() += weight;
        self.count += 1;
    }
}

/// What call stacks call every function without a name.
pub const ANONYMOUS: &str = "<fn>";
