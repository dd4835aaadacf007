//! The Aipo standard library, written in Aipo.
