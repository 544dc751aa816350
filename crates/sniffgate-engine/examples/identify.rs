//! Prints the format of each file that is named on the command line.
//!
//!     cargo run -p sniffgate-engine --features std --example identify -- FILE...

use std::{env, process::ExitCode};

use sniffgate_engine::format::identify_path;

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    // Paths are printed with `{:?}`, so that a control character in one cannot reach the terminal.
    for path in env::args_os().skip(1) {
        match identify_path(&path) {
            Ok(Some(format)) => println!("{path:?}: {} ({format}, .{})", format.name(), format.extension()),
            Ok(None) => println!("{path:?}: text or unknown data"),
            Err(error) => {
                eprintln!("cannot read {path:?}: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}
