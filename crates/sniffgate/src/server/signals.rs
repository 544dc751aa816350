//! Turns signals, such as SIGHUP and SIGTERM, into requests to reload or to stop.

#[cfg(unix)]
use tokio::signal::unix::{Signal as Stream, SignalKind, signal};

pub enum Signal {
    #[cfg_attr(not(unix), allow(dead_code))]
    Reload,
    Stop,
}

pub struct Signals {
    #[cfg(unix)]
    streams: [Stream; 3],
}

#[cfg(unix)]
impl Signals {
    pub fn new() -> std::io::Result<Self> {
        let [hangup, terminate, interrupt] =
            [SignalKind::hangup(), SignalKind::terminate(), SignalKind::interrupt()];
        // Log rotation scripts send these to other proxies, and by default they end a process at once. A
        // handler stays in place once it has been installed.
        drop((signal(SignalKind::user_defined1())?, signal(SignalKind::user_defined2())?));
        Ok(Self { streams: [signal(hangup)?, signal(terminate)?, signal(interrupt)?] })
    }

    pub async fn next(&mut self) -> Signal {
        let [hangup, terminate, interrupt] = &mut self.streams;
        tokio::select! {
            _ = hangup.recv() => Signal::Reload,
            _ = terminate.recv() => Signal::Stop,
            _ = interrupt.recv() => Signal::Stop,
        }
    }

    /// Waits for a signal to stop, and leaves one to reload for [`Self::next`].
    pub async fn stop(&mut self) {
        let [_, terminate, interrupt] = &mut self.streams;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }

    /// Ctrl-C, which during a drain means now. A second SIGTERM does not: supervisors send several.
    pub async fn interrupt(&mut self) {
        let [.., interrupt] = &mut self.streams;
        interrupt.recv().await;
    }
}

#[cfg(not(unix))]
impl Signals {
    pub fn new() -> std::io::Result<Self> {
        Ok(Self {})
    }

    pub async fn next(&mut self) -> Signal {
        self.interrupt().await;
        Signal::Stop
    }

    pub async fn stop(&mut self) {
        self.interrupt().await;
    }

    pub async fn interrupt(&mut self) {
        let _ = tokio::signal::ctrl_c().await;
    }
}
