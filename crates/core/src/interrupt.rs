//! Stopping a computation from outside, for a host that has to outlive Ctrl-C.
//!
//! An interrupted thread unwinds, and does not return an error: an error could be taken for a fault in the data, and
//! be skipped or cached.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

thread_local!(static ATTACHED: OnceCell<Interrupt> = const { OnceCell::new() });

/// A flag that the threads of one computation share.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

/// What an interrupted thread unwinds with.
pub struct Interrupted;

impl Interrupt {
    /// Subjects this thread to the flag for the rest of its life.
    pub fn attach(&self) {
        ATTACHED.with(|attached| _ = attached.set(self.clone()));
    }

    pub fn set(&self, raised: bool) {
        self.0.store(raised, Relaxed);
    }
}

/// Unwinds if this thread's [`Interrupt`] is raised. A loop that can take long calls it on each round, at a point
/// where no other thread waits for its result.
pub fn check_interrupt() {
    if ATTACHED.with(|attached| attached.get().is_some_and(|flag| flag.0.load(Relaxed))) {
        std::panic::resume_unwind(Box::new(Interrupted));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_attached_thread_is_interrupted() {
        let interrupt = Interrupt::default();
        interrupt.set(true);
        check_interrupt();
        let attached = std::thread::spawn(move || {
            interrupt.attach();
            check_interrupt();
        });
        assert!(attached.join().unwrap_err().is::<Interrupted>());
    }
}
