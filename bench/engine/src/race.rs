//! Timing in many short turns, so that a noisy machine slows every entrant alike.

use std::{
    fmt,
    hint::black_box,
    time::{Duration, Instant},
};

const ROUNDS: usize = 201;
/// About how many bytes an entrant is given in one turn.
const BYTES_PER_TURN: usize = 1 << 20;

/// Something to time.
pub struct Entrant<'a> {
    pub name: &'static str,
    pub turn: Box<Turn<'a>>,
}

/// Times so many passes over the inputs.
type Turn<'a> = dyn FnMut(&[Vec<u8>], usize) -> Duration + 'a;

impl<'a> Entrant<'a> {
    pub fn new<T>(name: &'static str, call: impl Fn(&[u8]) -> T + 'a) -> Self {
        let turn = move |inputs: &[Vec<u8>], passes| {
            let start = Instant::now();
            for _ in 0..passes {
                inputs.iter().for_each(|input| drop(black_box(call(black_box(input)))));
            }
            start.elapsed()
        };
        Self { name, turn: Box::new(turn) }
    }
}

/// An entrant's medians over the rounds.
pub struct Outcome {
    /// Its time over that of the first entrant in the same round.
    pub ratio: f64,
    pub nanoseconds_per_call: f64,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} ({:.0} ns)", self.ratio, self.nanoseconds_per_call)
    }
}

/// Gives each entrant one turn in each round.
pub fn race(entrants: &mut [Entrant<'_>], inputs: &[Vec<u8>]) -> Vec<Outcome> {
    let passes = BYTES_PER_TURN.div_ceil(inputs.iter().map(|input| input.len().max(1)).sum());
    let calls = (passes * inputs.len()) as f64;
    let rounds: Vec<Vec<f64>> = (0..ROUNDS)
        .map(|_| {
            entrants.iter_mut().map(|entrant| (entrant.turn)(inputs, passes).as_nanos() as f64).collect()
        })
        .collect();
    let outcome = |index: usize| Outcome {
        ratio: median(rounds.iter().map(|round| round[index] / round[0])),
        nanoseconds_per_call: median(rounds.iter().map(|round| round[index] / calls)),
    };
    (0..entrants.len()).map(outcome).collect()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
