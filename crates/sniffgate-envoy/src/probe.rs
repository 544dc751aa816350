//! Asks the origin once more, for the start of the current stream's file.

use std::{rc::Rc, time::Duration};

use http::Request;
use proxy_wasm::hostcalls;

use crate::head::Head;

/// Envoy takes a timeout in whole milliseconds in an `i32`, and reads 0 as no limit.
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(1);
const LONGEST_TIMEOUT: Duration = Duration::from_millis(i32::MAX as u64);

/// A request that is kept in case its response should want a probe. By then Envoy no longer shows it.
pub(crate) struct Probe {
    pub(crate) cluster: Rc<str>,
    pub(crate) request: Request<()>,
    pub(crate) client_head: Head,
}

impl Probe {
    /// `None` if it cannot be sent.
    pub(crate) fn send(&self, wait: Duration) -> Option<()> {
        let mut lines = vec![(":method", self.request.method().as_str())];
        // The target goes as the client wrote it, since a signature may cover it.
        for name in [":authority", ":path"] {
            lines.push((name, str::from_utf8(self.client_head.get(name)?).ok()?));
        }
        for (name, value) in self.request.headers() {
            // The SDK sends only text. A stray byte in a cookie should not cost the whole probe.
            lines.extend(str::from_utf8(value.as_bytes()).map(|value| (name.as_str(), value)));
        }
        let timeout = wait.clamp(SHORTEST_TIMEOUT, LONGEST_TIMEOUT);
        if hostcalls::dispatch_http_call(&self.cluster, lines, None, Vec::new(), timeout).is_err() {
            log::warn!("cannot probe: the cluster {:?} is unknown, or has no host", self.cluster);
            return None;
        }
        Some(())
    }
}
