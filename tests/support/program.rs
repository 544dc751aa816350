//! Starts the built program, and reads its output, logs and metrics.

use std::{
    fs,
    net::SocketAddr,
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use super::{Message, Origin, Wire, eventually};

/// The built program, with no settings from the environment.
pub fn sniffgate() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sniffgate"));
    let is_setting = |name: &str| name.starts_with("SNIFFGATE_") || name.starts_with("AWS_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_setting(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command
}

/// Runs a command that must fail with status 2, and gives its message: one line of ours, or clap's own.
#[track_caller]
pub fn refusal(command: &mut Command) -> String {
    let mut program = Program::spawn(command);
    let (status, message) = (program.wait(), program.stderr());
    assert_eq!((status.code(), &*program.stdout()), (Some(2), ""), "{message}");
    let is_ours = message.starts_with("sniffgate: ") && message.lines().count() == 1;
    let is_claps = message.starts_with("error: ") && message.ends_with("try '--help'.\n");
    assert!(is_ours || is_claps, "{message}");
    message
}

/// A running process whose output goes to files. It is killed when dropped.
pub struct Program {
    child: Child,
    directory: TempDir,
}

impl Program {
    pub fn spawn(command: &mut Command) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let file = |name| fs::File::create(directory.path().join(name)).unwrap();
        let child = command.stdin(Stdio::null()).stdout(file("stdout")).stderr(file("stderr")).spawn();
        Self { child: child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")), directory }
    }

    pub fn stdout(&self) -> String {
        fs::read_to_string(self.directory.path().join("stdout")).unwrap()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.directory.path().join("stderr")).unwrap()).into_owned()
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    /// Its open descriptors, as `/proc` lists them.
    #[cfg(target_os = "linux")]
    pub fn descriptors(&self) -> impl Iterator<Item = fs::DirEntry> {
        fs::read_dir(format!("/proc/{}/fd", self.pid())).unwrap().flatten()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the program to end", || self.child.try_wait().unwrap())
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        let stderr = self.stderr();
        if std::thread::panicking() {
            eprintln!("the program wrote:\n{stderr}");
        } else {
            assert!(!stderr.contains("panicked"), "{stderr}");
        }
    }
}

/// `sniffgate serve` on ports of the system's choosing, with JSON logs.
pub struct Proxy {
    pub program: Program,
    pub address: SocketAddr,
    pub admin: SocketAddr,
    pub config: PathBuf,
    _directory: TempDir,
}

impl Proxy {
    /// One route to `origin`. `settings` go on from that route's table.
    pub fn before(origin: &Origin, settings: &str) -> Self {
        Self::with_config(
            &format!("[[route]]\nupstream = '{}'\n{settings}", origin.address),
            &mut sniffgate(),
        )
    }

    /// `command` is [`sniffgate`], with whatever environment the test needs.
    pub fn with_config(config: &str, command: &mut Command) -> Self {
        Self::with_flags(config, command, &[])
    }

    pub fn with_flags(config: &str, command: &mut Command, flags: &[&str]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("sniffgate.toml");
        fs::write(&path, config).unwrap();
        if !config.contains("[[listener]]") && !command.get_envs().any(|(name, _)| name == "SNIFFGATE_LISTEN")
        {
            command.env("SNIFFGATE_LISTEN", "0");
        }
        if !command.get_envs().any(|(name, _)| name == "SNIFFGATE_ADMIN") {
            command.env("SNIFFGATE_ADMIN", "0");
        }
        let mut program = Program::spawn(
            command.args(["serve", "--log-format", "json", "--config"]).arg(&path).args(flags),
        );
        let mut address_of = |message| {
            eventually(message, || {
                assert!(!program.has_ended(), "the proxy ended");
                events(&program, message).first()?["address"].as_str()?.parse().ok()
            })
        };
        let (address, admin) = (address_of("listening"), address_of("serving health and metrics"));
        Self { program, address, admin, config: path, _directory: directory }
    }

    pub fn connect(&self) -> Wire {
        Wire::connect(self.address)
    }

    pub fn get(&self, target: &str) -> Message {
        self.connect().get(target)
    }

    /// Waits for `count` log events with this message, and gives the last of them.
    pub fn event(&self, message: &str, count: usize) -> Value {
        eventually(message, || events(&self.program, message).into_iter().nth(count - 1))
    }

    /// Rewrites the configuration file, and sends SIGHUP.
    pub fn reload(&self, config: &str) {
        fs::write(&self.config, config).unwrap();
        self.program.signal(Signal::HUP);
    }

    pub fn metrics(&self) -> String {
        Wire::connect(self.admin).get("/metrics").text()
    }

    /// Waits until `/metrics` has this line.
    #[track_caller]
    pub fn expect_metric(&self, line: &str) {
        eventually(line, || {
            self.metrics().lines().any(|each| each.strip_prefix("sniffgate_") == Some(line)).then_some(())
        });
    }
}

fn events(program: &Program, message: &str) -> Vec<Value> {
    let log = program.stderr();
    log.lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|event| event["message"] == message)
        .collect()
}
