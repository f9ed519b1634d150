//! Lines of measures that are kept within a budget and shared between threads.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

/// One row's measures against one block of rows. The cache never drops a line that is held elsewhere.
pub type Line = Arc<[f32]>;

/// How many old lines are considered before a new one is turned away.
const PROBES: usize = 16;

/// No method waits for a slot, so a thread may hold some while it computes their lines.
pub struct Cache {
    slots: Vec<Mutex<Option<Line>>>,
    ledger: Mutex<Ledger>,
}

struct Ledger {
    spare_bytes: usize,
    oldest_first: VecDeque<usize>,
}

/// The sole right to compute a line.
pub struct Claim<'a> {
    key: usize,
    slot: MutexGuard<'a, Option<Line>>,
}

impl Cache {
    pub fn new(keys: usize, bytes: usize) -> Self {
        let ledger = Ledger { spare_bytes: bytes, oldest_first: VecDeque::new() };
        Self { slots: (0..keys).map(|_| Mutex::default()).collect(), ledger: Mutex::new(ledger) }
    }

    pub fn get(&self, key: usize) -> Option<Line> {
        self.slots[key].try_lock().ok()?.clone()
    }

    /// `None` if the line is there already, or another thread is at it.
    pub fn claim(&self, key: usize) -> Option<Claim<'_>> {
        let slot = match self.slots[key].try_lock() {
            Err(std::sync::TryLockError::Poisoned(_)) => panic!("a kernel's measure panicked"),
            slot => slot.ok()?,
        };
        slot.is_none().then_some(Claim { key, slot })
    }

    /// Keeps the line if room can be made. A solver revisits its rows in cycles, so turning a line away
    /// costs less than dropping one that is still in use.
    pub fn offer(&self, mut claim: Claim, line: &Line) {
        let mut ledger = self.ledger.lock().expect("the ledger's holder does not panic");
        let bytes = size_of_val(&**line);
        for _ in 0..PROBES {
            if ledger.spare_bytes >= bytes {
                ledger.spare_bytes -= bytes;
                ledger.oldest_first.push_back(claim.key);
                *claim.slot = Some(line.clone());
                return;
            }
            let Some(oldest) = ledger.oldest_first.pop_front() else { return };
            match self.take_if_idle(oldest) {
                Some(dropped) => ledger.spare_bytes += size_of_val(&*dropped),
                None => ledger.oldest_first.push_back(oldest),
            }
        }
    }

    fn take_if_idle(&self, key: usize) -> Option<Line> {
        self.slots[key].try_lock().ok()?.take_if(|line| Arc::strong_count(line) == 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_drops_idle_lines_and_keeps_those_in_use() {
        let cache = Cache::new(4, 2 * size_of::<f32>());
        let offer = |key| cache.offer(cache.claim(key).unwrap(), &Line::from([key as f32]));
        let kept = || (0..4).filter(|&key| cache.get(key).is_some()).collect::<Vec<_>>();
        offer(0);
        offer(1);
        let _first = cache.get(0);
        offer(2);
        assert_eq!(kept(), [0, 2]);
        let _second = cache.get(2);
        offer(3);
        assert_eq!(kept(), [0, 2]);
    }
}
