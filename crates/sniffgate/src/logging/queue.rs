//! Lines on their way to standard error. A reader that falls behind loses lines, and never stops a request.

use std::{
    io::{self, Write},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

/// The most bytes that may wait.
const CAPACITY: usize = 4 << 20;
/// How long the end of the process waits for them.
const LAST_CHANCE: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Queue {
    lines: mpsc::Sender<Vec<u8>>,
    counts: Arc<Counts>,
}

#[derive(Debug, Default)]
struct Counts {
    waiting_bytes: AtomicUsize,
    lost_lines: AtomicUsize,
}

/// When it is dropped, waits for the queue to empty.
#[derive(Debug)]
#[must_use]
pub struct Flush(Arc<Counts>);

impl Queue {
    pub fn start() -> io::Result<(Self, Flush)> {
        let ((lines, receiver), counts) = (mpsc::channel::<Vec<u8>>(), Arc::<Counts>::default());
        let shared = Arc::clone(&counts);
        thread::Builder::new().name("log".to_owned()).spawn(move || {
            for line in receiver {
                let _ = io::stderr().write_all(&line);
                let has_caught_up = shared.waiting_bytes.fetch_sub(line.len(), Relaxed) < CAPACITY / 2;
                if has_caught_up && let lines @ 1.. = shared.lost_lines.swap(0, Relaxed) {
                    tracing::error!(lines, "the log was read too slowly, and lines were lost");
                }
            }
        })?;
        Ok((Self { lines, counts: Arc::clone(&counts) }, Flush(counts)))
    }
}

/// Each event comes in one call.
impl Write for &Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.counts.waiting_bytes.load(Relaxed) < CAPACITY {
            self.counts.waiting_bytes.fetch_add(line.len(), Relaxed);
            let _ = self.lines.send(line.to_vec());
        } else {
            self.counts.lost_lines.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Flush {
    fn drop(&mut self) {
        let began = Instant::now();
        while self.0.waiting_bytes.load(Relaxed) > 0 && began.elapsed() < LAST_CHANCE {
            thread::sleep(Duration::from_millis(1));
        }
    }
}
