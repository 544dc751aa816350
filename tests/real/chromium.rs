//! Chromium, through the driver in `tools/browsers`.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::eventually;

/// Browsers take turns, so that they do not starve each other on a small machine.
static TURN: Mutex<()> = Mutex::new(());

/// For a test whose script starts a browser by itself.
pub fn take_turn() -> MutexGuard<'static, ()> {
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Chromium {
    driver: Child,
    answers: BufReader<ChildStdout>,
    _turn: MutexGuard<'static, ()>,
}

/// What came of a top-level navigation.
#[derive(Debug, Deserialize)]
pub struct Visit {
    /// `shown`, `saved` or `error`.
    pub outcome: String,
    pub essence: Option<String>,
    /// Whether a script set `self.ran = 1`.
    pub ran: bool,
}

impl Chromium {
    pub fn start() -> Self {
        let turn = take_turn();
        let driver = super::python("remote.py").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut driver = driver.expect("python3 on PATH");
        Self { answers: BufReader::new(driver.stdout.take().unwrap()), driver, _turn: turn }
    }

    pub fn visit(&mut self, url: &str) -> Visit {
        serde_json::from_value(self.call("visit", json!({ "url": url }))).unwrap()
    }

    /// The awaited value of an expression, or null if it throws.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.call("evaluate", json!({ "expression": expression }))
    }

    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        eventually(condition, || (self.evaluate(condition) == true).then_some(()));
    }

    /// Sends a command of the DevTools protocol.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut answer = String::new();
        writeln!(self.driver.stdin.as_ref().unwrap(), "{}", json!([method, params])).unwrap();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).expect("an answer from the driver; is chromium on PATH?")
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Waiting closes the driver's input, on which it stops the browser.
        let _ = self.driver.wait();
    }
}
