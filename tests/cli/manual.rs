//! The examples in docs/cli.md.

use std::{env, fs, path::Path, process::Command};

use crate::support::project;

#[test]
fn every_example_prints_what_the_page_shows() {
    let page = fs::read_to_string(project("docs/cli.md")).unwrap();
    let directory = tempfile::tempdir().unwrap();
    let program = Path::new(env!("CARGO_BIN_EXE_sniffgate"));
    let path = format!("{}:{}", program.parent().unwrap().display(), env::var("PATH").unwrap());

    let blocks = page.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(examples.len() > 5);
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        let output = Command::new("sh")
            .args(["-c", command])
            .env("PATH", &path)
            .current_dir(&directory)
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(printed.trim_end(), shown, "{command}");
    }
}
