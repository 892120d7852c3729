//! Which modules each handler needs, with two groups of handlers that each stay within half of the modules.

use crate::kit::*;

const NEEDS: usize = 8;
const HANDLERS_PER_MODULE: usize = 10;
/// The size of each group, in thousandths of all handlers.
const GROUP: usize = 44;
/// The thousandths of handlers with two modules in one given half and six in the other.
const LOPSIDED: usize = 12;
const TRIES: usize = 12;

pub struct Needs {
    /// Each handler's modules.
    pub modules: Vec<Vec<usize>>,
    /// The handlers that stay within each half.
    pub groups: [Vec<usize>; 2],
}

impl Needs {
    pub fn plant(random: &Random, modules: &[usize]) -> Self {
        let half = modules.len() / 2;
        let decks = || [0, half].map(|first| Deck { first, size: half, cards: Vec::new() });
        // The groups have decks of their own, so that none has a dense spot from which it can be grown.
        let (mut group_decks, mut other_decks) = (decks(), decks());
        let mut triples = Triples::new(modules.len());
        let mut needs = Self { modules: Vec::new(), groups: Default::default() };
        for split in random.shuffled(splits(modules.len())) {
            let grouped = split == 0 || split == NEEDS;
            let decks = if grouped { &mut group_decks } else { &mut other_decks };
            let mut hand = Vec::with_capacity(NEEDS);
            let turn = random.range(0..NEEDS);
            for side in (0..NEEDS).map(|at| usize::from((at + turn) % NEEDS < split)) {
                let module = decks[side].deal(random, &hand, &triples);
                triples.add(&hand, module);
                hand.push(module);
            }
            if grouped {
                needs.groups[split / NEEDS].push(needs.modules.len());
            }
            needs.modules.push(random.shuffled(hand.into_iter().map(|at| modules[at])));
        }
        needs
    }
}

/// How many of each handler's modules lie in the second half. The mean, variance and skew are those of a
/// random half, so counts of modules, of pairs and of triples show nothing.
fn splits(modules: usize) -> Vec<usize> {
    let handlers = modules * HANDLERS_PER_MODULE;
    let (group, lopsided) = (handlers * GROUP / 1000, handlers * LOPSIDED / 1000);
    let squares_per_side = handlers * (modules - NEEDS) / (modules - 1);
    let uneven = squares_per_side - 16 * group - 4 * lopsided;
    let even = handlers - 2 * (group + lopsided + uneven);
    let counts = [group, 0, lopsided, uneven, even, uneven, lopsided, 0, group];
    counts.into_iter().enumerate().flat_map(|(split, count)| vec![split; count]).collect()
}

/// Deals the modules of one half equally often.
struct Deck {
    first: usize,
    size: usize,
    cards: Vec<usize>,
}

impl Deck {
    /// A module that `hand` lacks, and if possible one that repeats no other handler's triple.
    fn deal(&mut self, random: &Random, hand: &[usize], triples: &Triples) -> usize {
        if self.cards.iter().all(|card| hand.contains(card)) {
            self.cards.extend(self.first..self.first + self.size);
        }
        let mut tries = 0;
        loop {
            let at = random.range(0..self.cards.len());
            tries += 1;
            if !hand.contains(&self.cards[at]) && (tries >= TRIES || !triples.repeats(hand, self.cards[at])) {
                return self.cards.swap_remove(at);
            }
        }
    }
}

/// The sets of three modules that some handler needs, as one bit each.
struct Triples(Vec<u64>);

impl Triples {
    fn new(modules: usize) -> Self {
        Self(vec![0; modules.pow(3) / 6 / 64 + 1])
    }

    fn rank(a: usize, b: usize, c: usize) -> usize {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let middle = a + b + c - low - high;
        high * (high - 1) * (high - 2) / 6 + middle * (middle - 1) / 2 + low
    }

    fn repeats(&self, hand: &[usize], module: usize) -> bool {
        let taken = |bit: usize| self.0[bit / 64] >> (bit % 64) & 1 == 1;
        (0..hand.len()).any(|at| hand[..at].iter().any(|&other| taken(Self::rank(other, hand[at], module))))
    }

    fn add(&mut self, hand: &[usize], module: usize) {
        for at in 0..hand.len() {
            for &other in &hand[..at] {
                let bit = Self::rank(other, hand[at], module);
                self.0[bit / 64] |= 1 << (bit % 64);
            }
        }
    }
}
