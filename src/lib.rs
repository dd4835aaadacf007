//! Aipo.
