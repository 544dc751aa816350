//! The manual's links and configuration files, and the files of released versions. `tests/guides` runs its commands.

use std::{fs, path::PathBuf};

use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders =
        ["", "docs", "docs/contributing"].map(project).into_iter().chain(entries(project("crates")));
    let paths = folders.flat_map(entries).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Runs `check` on `config`, beside the certificates, credentials, keys and directories that examples name.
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
    for folder in ["uploads", "private"] {
        fs::create_dir(directory.path().join(folder)).unwrap();
    }
    fs::write(directory.path().join("link.keys"), "k".repeat(32)).unwrap();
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
fn every_released_configuration_still_loads() {
    for release in ["0.1", "0.2", "0.3"] {
        assert_valid(&fs::read_to_string(project(&format!("tests/released/{release}.toml"))).unwrap());
    }
}
