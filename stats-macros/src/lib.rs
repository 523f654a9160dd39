//! The procedural macros of `stats-runtime`.
