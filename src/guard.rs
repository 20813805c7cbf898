//! Keeps a fault in reading one file from ending the run.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// A panic becomes an error, whose cause fits after "cannot analyse this file:".
pub fn caught<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err("reqlens has a fault here; please report it".into()))
}
