//! Aipo's JavaScript back end.
