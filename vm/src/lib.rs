//! Aipo's values, heap, bytecode interpreter and primitives.
