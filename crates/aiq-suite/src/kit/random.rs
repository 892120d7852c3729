//! Draws that are the same on every machine and in every release.

use std::cell::RefCell;
use std::ops::{Range, RangeInclusive};

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

/// Draws through a shared reference, so that calls nest and closures share it.
pub struct Random(RefCell<ChaCha20Rng>);

/// `a..b` or `a..=b` of an integer type.
pub trait Span {
    type Item: TryInto<i128> + TryFrom<i128>;

    /// The first and the last member.
    fn ends(self) -> (i128, i128);
}

fn wide(number: impl TryInto<i128>) -> i128 {
    number.try_into().ok().expect("a bound fits 127 bits")
}

impl<T: TryInto<i128> + TryFrom<i128>> Span for Range<T> {
    type Item = T;

    fn ends(self) -> (i128, i128) {
        (wide(self.start), wide(self.end) - 1)
    }
}

impl<T: TryInto<i128> + TryFrom<i128>> Span for RangeInclusive<T> {
    type Item = T;

    fn ends(self) -> (i128, i128) {
        let (first, last) = self.into_inner();
        (wide(first), wide(last))
    }
}

impl Random {
    pub fn new(key: &[&str]) -> Self {
        let mut hash = Sha256::new();
        for part in key {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Self(RefCell::new(ChaCha20Rng::from_seed(hash.finalize().into())))
    }

    /// An independent source. Drawing from it leaves this one's later draws unchanged.
    pub fn fork(&self) -> Self {
        Self::new(&[&self.hex(64)])
    }

    #[track_caller]
    pub fn range<S: Span>(&self, span: S) -> S::Item {
        let (first, last) = span.ends();
        assert!(first <= last, "there is nothing to draw from");
        let offset = (u128::from(self.0.borrow_mut().next_u64()) * (last - first + 1) as u128) >> 64;
        S::Item::try_from(first + offset as i128).ok().expect("a draw lies between its bounds")
    }

    pub fn chance(&self, percent: u32) -> bool {
        self.range(0..100) < percent
    }

    #[track_caller]
    pub fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.range(0..items.len())].clone()
    }

    /// `count` items from different places, in random order.
    #[track_caller]
    pub fn sample<T: Clone>(&self, items: &[T], count: usize) -> Vec<T> {
        assert!(count <= items.len(), "cannot sample {count} of {}", items.len());
        self.shuffled(items).into_iter().take(count).cloned().collect()
    }

    pub fn shuffle<T>(&self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.range(0..=last));
        }
    }

    pub fn shuffled<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        self.shuffle(&mut items);
        items
    }

    pub fn hex(&self, digits: usize) -> String {
        (0..digits).map(|_| char::from(self.pick(b"0123456789abcdef"))).collect()
    }
}
