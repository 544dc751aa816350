//! Polls an origin that is marked as down, until it answers again.

use std::{
    rc::{Rc, Weak},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderValue, Method, Request, StatusCode, header, uri::Authority};
use http_body_util::Empty;
use tokio::{
    task::spawn_local,
    time::{sleep, timeout},
};

use super::{
    origin::Origin,
    transport::{Reuse, send},
};

const PAUSE: Duration = Duration::from_secs(1);

impl Origin {
    /// Asks the origin for `OPTIONS /` until it answers, unless that is under way.
    ///
    /// A client's request would have to wait out a timeout to learn the same. A bare connection would not
    /// tell, since a frozen process and a forwarded port both accept one.
    pub fn watch_if_down(self: &Rc<Self>, host: &Authority) {
        if !self.is_up() && !self.is_watched.replace(true) {
            spawn_local(watch(Rc::downgrade(self), host.clone()));
        }
    }
}

/// It also ends once a reload has replaced the origin.
async fn watch(origin: Weak<Origin>, host: Authority) {
    loop {
        sleep(PAUSE).await;
        let Some(origin) = origin.upgrade() else { return };
        if origin.is_up() || answers(&origin, &host).await {
            origin.note_answer();
            return origin.is_watched.set(false);
        }
    }
}

async fn answers(origin: &Rc<Origin>, host: &Authority) -> bool {
    let (mut head, body) = Request::new(Empty::<Bytes>::new()).into_parts();
    head.method = Method::OPTIONS;
    head.headers.extend(HeaderValue::from_str(host.as_str()).map(|host| (header::HOST, host)));
    let outcome = timeout(origin.timeouts.connect, send(origin, &mut head, body, Reuse::Never)).await;
    matches!(outcome, Ok(Ok(response)) if response.status() != StatusCode::SERVICE_UNAVAILABLE)
}
