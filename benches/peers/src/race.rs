//! Times several ways to do the same work, in turns, so that a busy moment slows them all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// The median round counts.
const ROUNDS: usize = 7;
/// Each timed turn follows an untimed one, in which the entrant wins back the cache.
const TURN: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Race<'a> {
    names: Vec<&'a str>,
    /// Each call does some more of the work, and returns how many queries that was.
    entrants: Vec<Box<dyn FnMut() -> usize + 'a>>,
}

impl<'a> Race<'a> {
    pub fn enter(&mut self, name: &'a str, work: impl FnMut() -> usize + 'a) {
        self.names.push(name);
        self.entrants.push(Box::new(work));
    }

    /// Enters `answer`, which is given `batch` queries at a time. It goes on from where its last
    /// turn ended, so that it does not find that turn's cells in cache.
    pub fn enter_queries<Q, A: Clone + Default + 'a>(
        &mut self,
        name: &'a str,
        queries: &'a [Q],
        batch: usize,
        answer: impl Fn(&[Q], &mut [A]) + 'a,
    ) {
        let (mut batches, mut out) = (queries.chunks_exact(batch).cycle(), vec![A::default(); batch]);
        self.enter(name, move || {
            answer(batches.next().expect("there is a whole batch"), black_box(&mut out));
            batch
        });
    }

    /// Each entrant's nanoseconds per query.
    pub fn run(mut self) -> Vec<(&'a str, f64)> {
        let mut times = vec![Vec::new(); self.entrants.len()];
        for _ in 0..ROUNDS {
            for (work, times) in self.entrants.iter_mut().zip(&mut times) {
                turn(work);
                times.push(turn(work));
            }
        }
        self.names.into_iter().zip(times.into_iter().map(median)).collect()
    }
}

pub fn nanoseconds<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_nanos() as f64)
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    let middle = figures.len() / 2;
    *figures.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn turn(work: &mut dyn FnMut() -> usize) -> f64 {
    let (start, mut queries) = (Instant::now(), 0);
    loop {
        // Some work is shorter than a look at the clock.
        queries += (0..1 + (queries / 4096).min(15)).map(|_| work()).sum::<usize>();
        let elapsed = start.elapsed();
        if elapsed >= TURN {
            return elapsed.as_nanos() as f64 / queries as f64;
        }
    }
}
