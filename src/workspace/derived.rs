//! What other modules compute from a snapshot, kept for as long as it lives.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

/// Holds one value of each type.
#[derive(Default)]
pub(super) struct Derived(Mutex<Vec<Arc<dyn Any + Send + Sync>>>);

impl Derived {
    /// No lock is held during `compute`: a thread that waits in rayon takes on other work, which
    /// may ask for the same value.
    pub fn get<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        let values = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = values().iter().find_map(|value| value.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let value = Arc::new(compute());
            values().push(value.clone());
            value
        })
    }
}
