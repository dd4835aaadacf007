//! Compiles hot Aipo bytecode to native code.
