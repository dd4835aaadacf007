//! Aipo's deterministic task scheduler and virtual clock.
