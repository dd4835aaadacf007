//! Differential fuzzer for Aipo's engines.
