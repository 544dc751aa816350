//! Go's `http.DetectContentType`, which takes its turns in a process of its own.

use std::{
    io::{self, BufRead, BufReader, Write},
    process::{Command, Stdio},
    time::Duration,
};

use crate::race::Entrant;

/// Starts `detect.go`, which ends when the entrant is dropped.
pub fn entrant<'a>() -> io::Result<Entrant<'a>> {
    let mut child = Command::new("go")
        .args(["run", concat!(env!("CARGO_MANIFEST_DIR"), "/detect.go")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut requests, mut replies) =
        child.stdin.take().zip(child.stdout.take().map(BufReader::new)).expect("both are piped");

    let mut ask = move |inputs: &[Vec<u8>], passes: usize| {
        requests.write_all(format!("{{\"Passes\": {passes}, \"Inputs\": {inputs:?}}}\n").as_bytes())?;
        let mut reply = String::new();
        replies.read_line(&mut reply)?;
        reply.trim().parse().map(Duration::from_nanos).map_err(|_| io::Error::other("detect.go gave no time"))
    };
    ask(&[], 0)?;
    let turn = move |inputs: &[Vec<u8>], passes| ask(inputs, passes).expect("detect.go takes its turn");
    Ok(Entrant { name: "Go http.DetectContentType", turn: Box::new(turn) })
}
