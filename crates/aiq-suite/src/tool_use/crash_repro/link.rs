//! The link's state machine, which signal frames drive.

use crate::kit::*;

const SIGNALS: u8 = 4;

pub struct Link {
    /// For each state and signal, the next state and what is added to the window.
    pub transitions: Vec<Vec<(usize, u8)>>,
    /// For each state, the signal that follows a cycle through all the states.
    onward: Vec<u8>,
}

impl Link {
    pub fn draw(random: &Random, states: usize) -> Self {
        let row = |_| (0..SIGNALS).map(|_| (random.range(0..states), random.range(1..=u8::MAX))).collect();
        let mut transitions: Vec<Vec<_>> = (0..states).map(row).collect();
        let onward = signals(random, states);
        let cycle = random.shuffled(0..states);
        for (at, &state) in cycle.iter().enumerate() {
            transitions[state][usize::from(onward[state])].0 = cycle[(at + 1) % states];
        }
        Self { transitions, onward }
    }

    /// The state and the window after these signals.
    pub fn after(&self, signals: &[u8]) -> (usize, u8) {
        signals.iter().fold((0, 0), |(state, window), &signal| {
            let (next, added) = self.transitions[state][usize::from(signal)];
            (next, window.wrapping_add(added))
        })
    }

    /// Continues `signals` along the cycle as far as `goal`.
    pub fn route(&self, mut signals: Vec<u8>, goal: usize) -> Vec<u8> {
        loop {
            let (state, _) = self.after(&signals);
            if state == goal {
                return signals;
            }
            signals.push(self.onward[state]);
        }
    }
}

pub fn signals(random: &Random, count: usize) -> Vec<u8> {
    (0..count).map(|_| random.range(0..SIGNALS)).collect()
}
