//! What other modules compute from a snapshot, kept for as long as it lives.

use std::any::Any;
use std::sync::OnceLock;

/// Holds one value of each type, in a list that only grows.
#[derive(Default)]
pub(super) struct Derived(OnceLock<(Box<dyn Any + Send + Sync>, Box<Derived>)>);

impl Derived {
    /// No lock is held during `compute`: a thread that waits in rayon takes on other work, which
    /// may ask for the same value. Of two threads that compute it, the first to finish wins.
    pub fn get<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> &T {
        let mut entries = std::iter::successors(self.0.get(), |(_, rest)| rest.0.get());
        if let Some(known) = entries.find_map(|(value, _)| value.downcast_ref()) {
            return known;
        }
        let (mut own, mut list) = (Some(compute()), self);
        loop {
            let (value, rest) = list
                .0
                .get_or_init(|| (Box::new(own.take().expect("stored only once")), Box::default()));
            match value.downcast_ref() {
                Some(value) => return value,
                None => list = rest,
            }
        }
    }
}
