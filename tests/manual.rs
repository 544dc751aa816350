//! The manual's links, commands and configuration files, and the files of released versions.

use std::{fs, path::PathBuf, process::Command};

use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let others =
        ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", "crates/sniffgate/README.md"];
    let paths = paths.chain(others.map(project));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Runs `check` on `config`, beside the certificates, credentials and directory that examples name.
#[track_caller]
fn assert_valid(config: &str) {
    let (directory, authority) = (tempfile::tempdir().unwrap(), Authority::new());
    let (certificate, key) = authority.issue("files.test");
    fs::create_dir_all(directory.path().join("tls/other")).unwrap();
    for (from, to) in [
        (&certificate, "fullchain.pem"),
        (&key, "privkey.pem"),
        (&certificate, "other/fullchain.pem"),
        (&key, "other/privkey.pem"),
        (&authority.file(), "store-ca.pem"),
    ] {
        fs::copy(from, directory.path().join("tls").join(to)).unwrap();
    }
    fs::create_dir(directory.path().join("uploads")).unwrap();
    fs::write(directory.path().join("credentials"), "aws_access_key_id = a\naws_secret_access_key = b")
        .unwrap();
    let path = directory.path().join("sniffgate.toml");
    fs::write(&path, config).unwrap();
    let output = sniffgate()
        .env("SSL_CERT_FILE", authority.file())
        .args(["check", "--config"])
        .arg(path)
        .output()
        .unwrap();
    assert!(output.status.success(), "{config}\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        for link in page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            let slug = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
            };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(anchor.is_empty() || has_heading(), "{}: {link}", path.display());
        }
    }
}

#[test]
fn every_configuration_in_the_manual_and_the_deployments_is_valid() {
    let pages = pages();
    let configs: Vec<_> = pages.iter().flat_map(|(_, page)| blocks(page, "toml")).collect();
    assert!(!configs.is_empty());
    configs.into_iter().for_each(assert_valid);
    assert_valid(&fs::read_to_string(project("deploy/behind-haproxy.toml")).unwrap());
    let manifest = fs::read_to_string(project("deploy/kubernetes.yaml")).unwrap();
    assert_valid(manifest.split_once("sniffgate.toml: |").unwrap().1.split_once("---").unwrap().0);
}

#[test]
fn the_readme_shows_what_the_guard_really_sends() {
    let readme = fs::read_to_string(project("README.md")).unwrap();
    let fields = |head: &str| head.lines().skip(1).map(str::to_owned).collect::<Vec<_>>();
    let heads: Vec<_> = blocks(&readme, "http").map(fields).collect();
    let [before, after] = heads.try_into().unwrap();
    let picture = fs::read(project("crates/sniffgate/src/commands/demo/samples/avatar.jpg")).unwrap();
    let origin = Origin::serving(move |_, wire| {
        wire.reply(200, &before.iter().map(String::as_str).collect::<Vec<_>>(), &picture);
    });

    let response = Proxy::before(&origin, "").get("/avatar.jpg");
    let shown = response.fields.iter().filter(|(name, _)| name != "content-length" && name != "date");
    let mut sent: Vec<_> = shown.map(|(name, value)| format!("{name}: {value}")).collect();
    sent.sort_by_key(|line| after.iter().position(|other| other == line));
    assert_eq!(sent, after);
}

#[test]
fn every_released_configuration_still_loads() {
    for release in ["0.1", "0.2"] {
        assert_valid(&fs::read_to_string(project(&format!("tests/released/{release}.toml"))).unwrap());
    }
}

/// `docs/cli.md` has tests of its own, which compare the output too.
#[test]
fn every_command_in_the_manual_runs() {
    let pages = pages();
    let lines = pages
        .iter()
        .filter(|(path, _)| !path.ends_with("cli.md"))
        .flat_map(|(_, page)| blocks(page, "sh"))
        .flat_map(str::lines);
    let commands: Vec<_> = lines.filter_map(|line| line.strip_prefix("sniffgate ")).collect();
    assert!(commands.len() >= 5);
    for arguments in commands {
        // A server is moved to a free port, and runs until it listens.
        let mut words: Vec<_> = arguments.split(' ').collect();
        if let Some(at) = words.iter().position(|&word| word == "--listen") {
            words[at + 1] = "0";
        }
        let line = format!("exec \"$0\" {}", words.join(" "));
        let mut program = Program::spawn(
            Command::new("sh").args(["-c", &line]).arg(sniffgate().get_program()).current_dir(project("")),
        );
        if words[0] == "serve" {
            eventually(arguments, || program.stderr().contains("listening").then_some(()));
        } else {
            assert!(program.wait().success() && !program.stdout().is_empty(), "{arguments}");
        }
    }
}
