pub use stats_runtime;
