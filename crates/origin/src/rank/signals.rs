//! The evidence against a method, as named amounts with fixed weights.

use std::ops::{Index, IndexMut};

/// Each is from 0 to 1, but for those that are the logarithm of a count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Signal {
    // Which tests ran it.
    /// The Ochiai score of its most suspicious branch, against the highest of any method.
    Ochiai,
    /// The same, as if this were the only failure.
    OchiaiAlone,
    /// The share of the passing tests that ran it.
    Commonplace,
    /// It took a branch that few of the passing tests that ran it took.
    UnusualBranch,

    // What the failing test did.
    /// How closely the failure depends on something that it computed.
    Slice,
    /// The wrong part of the result first appears in it.
    WrongPart,
    /// It was given a kind of value that no earlier call was.
    NewKind,
    OnStack,
    /// It raised the error on purpose, so it is more likely the messenger.
    Messenger,
    /// The logarithm of how many of its expressions ran.
    Size,

    // What it is called.
    /// Its file is named as the test's is.
    FileName,
    ClassInTestName,
    NameInTestName,
    NameInError,
    /// The logarithm of how many uncommon words its source shares with the test's name.
    WordsOfTestName,
    WordsOfTestCode,
}

/// Fitted to the tuning projects of docs/why.md. To measure a signal, set its weight to 0 and run `bin/eval`.
pub const WEIGHTS: [(Signal, f32); 16] = [
    (Signal::Ochiai, 1.2),
    (Signal::OchiaiAlone, 1.0),
    (Signal::Commonplace, -0.9),
    (Signal::UnusualBranch, 0.6),
    (Signal::Slice, 0.7),
    (Signal::WrongPart, 0.4),
    (Signal::NewKind, 0.6),
    (Signal::OnStack, 0.6),
    (Signal::Messenger, -0.8),
    (Signal::Size, 0.7),
    (Signal::FileName, 0.9),
    (Signal::ClassInTestName, 0.7),
    (Signal::NameInTestName, 0.6),
    (Signal::NameInError, 0.5),
    (Signal::WordsOfTestName, 0.8),
    (Signal::WordsOfTestCode, 0.7),
];

#[derive(Debug, Clone, Copy, Default)]
pub struct Evidence([f32; WEIGHTS.len()]);

impl Evidence {
    pub fn raise(&mut self, signal: Signal, amount: f32) {
        self[signal] = self[signal].max(amount);
    }

    pub fn score(&self) -> f32 {
        WEIGHTS.iter().map(|&(signal, weight)| weight * self[signal]).sum()
    }
}

impl Index<Signal> for Evidence {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Evidence {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

/// Scores as the chance of each being the one, which is how the weights were fitted.
pub fn chances(scores: &[f32]) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let odds = scores.iter().map(|score| (score - highest).exp());
    let total: f32 = odds.clone().sum();
    odds.map(|odds| odds / total).collect()
}
