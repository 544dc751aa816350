//! Serves a client's HTTP/2 connection, with limits that fit honest clients, and resets streams that stall.

use std::{
    cell::{Cell, RefCell},
    convert::Infallible,
    future::poll_fn,
    io,
    pin::pin,
    rc::{Rc, Weak},
    task::{Poll, ready},
};

use futures_util::FutureExt;
use http::{Request, Response};
use hyper::{body::Incoming, rt::Executor, server::conn::http2::Builder, service::service_fn};
use tokio::{
    io::AsyncWriteExt,
    task::spawn_local,
    time::{Instant, timeout},
};

use super::{
    Service,
    close::close,
    connection::Connection,
    request_body::RequestBody,
    sent_body::SentBody,
    timeouts::{Timeout, Timer},
    transfer::Transfer,
};
use crate::net::Progress;

/// How much of an upload a client may send ahead. The connection's window has room for that on every
/// stream, so an upload that stalls takes nothing from the others.
const STREAM_WINDOW: usize = 256 << 10;
/// The largest window that HTTP/2 allows.
const MAX_WINDOW: usize = (1 << 31) - 1;
/// How many times `limits.streams` a client may cancel in a row. A page that scrolls cancels all that it had
/// open, perhaps several times over. A flood cancels without end.
const CANCELLED_ROUNDS: usize = 8;

pub async fn serve<S: Service>(connection: &Rc<Connection>, service: &S, timer: &mut Timer<'_>) {
    connection.is_http2.set(true);
    match run_hyper(connection, service, timer).await {
        End::Orderly { reading_at } => Box::pin(close(connection, reading_at)).await,
        End::Unacknowledged { reading_at } => {
            let stall = connection.downstream.timeouts.get().body;
            if let Ok(Ok(())) = Box::pin(timeout(stall, say_last_goaway(connection))).await {
                Box::pin(close(connection, reading_at)).await;
            }
        }
        End::Evicted => drop(say_last_goaway(connection).now_or_never()),
        End::Abrupt => {}
    }
}

/// `reading_at` is the last sign that the client had more to read. It grants window as it reads, and so may
/// go on sending long after its kernel has everything.
enum End {
    Orderly {
        reading_at: Option<Instant>,
    },
    /// The client has not answered our GOAWAY.
    Unacknowledged {
        reading_at: Option<Instant>,
    },
    Evicted,
    Abrupt,
}

/// hyper names the last stream only once the client has answered its first GOAWAY. Without that, a client cannot
/// know that a request which crosses our close is safe to send again.
async fn say_last_goaway(connection: &Connection) -> io::Result<()> {
    let (mut socket, frame) = (connection.socket.clone(), connection.frames.borrow().last_goaway());
    socket.write_all(&frame).await?;
    socket.flush().await
}

async fn run_hyper<S: Service>(connection: &Rc<Connection>, service: &S, timer: &mut Timer<'_>) -> End {
    let limits = connection.downstream.limits.get();
    let max_cancelled = CANCELLED_ROUNDS * limits.streams.max(100);
    let window = STREAM_WINDOW.saturating_mul(limits.streams).min(MAX_WINDOW);
    let streams = Streams::default();
    let mut hyper = pin!(
        Builder::new(streams.clone())
            .max_concurrent_streams(limits.streams as u32)
            .max_header_list_size(limits.head_size as u32)
            .initial_stream_window_size(STREAM_WINDOW as u32)
            .initial_connection_window_size(window as u32)
            .max_pending_accept_reset_streams(max_cancelled)
            .serve_connection(
                connection.io(),
                service_fn(|request| answer(connection, service, &streams, request))
            )
    );

    let mut stalls = Stalls::new();
    let mut is_going_away = false;
    let mut reading_at = None;
    poll_fn(|cx| {
        loop {
            if hyper.as_mut().poll(cx).is_ready() {
                return Poll::Ready(End::Orderly { reading_at });
            }
            let has_granted = connection.frames.borrow_mut().take_grant();
            if has_granted {
                connection.timeouts.borrow_mut().granted();
            }
            let is_busy = || connection.timeouts.borrow().in_flight() > 0;
            if is_going_away && (has_granted || is_busy()) {
                reading_at = Some(Instant::now());
            }
            // GOAWAY costs an honest client nothing but a new connection. A flood does not heed it.
            let unanswered = streams.0.unanswered.get().saturating_sub(limits.streams);
            if unanswered > 2 * max_cancelled || connection.frames.borrow_mut().is_hoarding(window) {
                return Poll::Ready(End::Abrupt);
            }
            let must_go_away = unanswered > max_cancelled || connection.downstream.is_draining();
            if is_going_away || !must_go_away {
                match ready!(connection.poll_timeout(cx, timer, false)) {
                    Timeout::Check if stalls.cut_streams(connection, &streams) == Remaining::Live => continue,
                    Timeout::Idle if is_going_away => {
                        return Poll::Ready(End::Unacknowledged { reading_at });
                    }
                    Timeout::Idle => {}
                    Timeout::Evicted => return Poll::Ready(End::Evicted),
                    _ => {
                        connection.socket.reset_on_close();
                        return Poll::Ready(End::Abrupt);
                    }
                }
            }
            is_going_away = true;
            reading_at = (is_busy() || connection.socket.has_backlog()).then(Instant::now);
            hyper.as_mut().graceful_shutdown();
            connection.timeouts.borrow_mut().go_away();
        }
    })
    .await
}

fn answer<S: Service>(
    connection: &Rc<Connection>,
    service: &S,
    streams: &Streams,
    request: Request<Incoming>,
) -> impl Future<Output = Result<Response<SentBody<S::Body>>, Infallible>> + use<S> {
    let transfer = Transfer::begin(connection);
    streams.add(&transfer);
    let streams = streams.clone();
    service.call(request.map(|body| RequestBody::new(body, &transfer))).map(move |response| {
        streams.note_answer();
        Ok(response.map(|body| SentBody::new(body, transfer)))
    })
}

/// A connection's streams. As hyper's executor, it runs each in a task that its transfer can end.
#[derive(Clone, Default)]
struct Streams(Rc<StreamList>);

#[derive(Default)]
struct StreamList {
    /// The newest last. Some have ended.
    transfers: RefCell<Vec<Weak<Transfer>>>,
    /// Grows with each request that is cancelled before its answer, and shrinks with each that is not.
    unanswered: Cell<usize>,
}

impl Streams {
    fn add(&self, transfer: &Rc<Transfer>) {
        let mut transfers = self.0.transfers.borrow_mut();
        if transfers.len() == transfers.capacity() {
            transfers.retain(|transfer| transfer.strong_count() > 0);
            let live = transfers.len();
            transfers.reserve(live);
        }
        transfers.push(Rc::downgrade(transfer));
        self.0.unanswered.set(self.0.unanswered.get() + 1);
    }

    /// An answer makes up for its own request, and for one that was cancelled.
    fn note_answer(&self) {
        self.0.unanswered.set(self.0.unanswered.get().saturating_sub(2));
    }

    fn live(&self) -> Vec<Rc<Transfer>> {
        self.0.transfers.borrow().iter().filter_map(Weak::upgrade).collect()
    }
}

impl<F: Future<Output = ()> + 'static> Executor<F> for Streams {
    /// hyper calls this right after the service, so the stream is that of the newest transfer.
    fn execute(&self, stream: F) {
        let task = spawn_local(stream);
        if let Some(transfer) = self.0.transfers.borrow().last().and_then(Weak::upgrade) {
            transfer.runs_in(task);
        }
    }
}

/// Finds the streams whose client grants them no window.
///
/// hyper does not poll such a stream, so nothing inside it can time out. Nor does it say what a stream waits
/// for. One that has not moved is at fault only if the others overtake it, or if nothing at all moves.
struct Stalls {
    progress: Progress,
    turns: u64,
}

#[derive(PartialEq, Eq)]
enum Remaining {
    Live,
    /// A response whose last chunk is with h2 cannot be reset. It ends with the connection.
    OnlyCut,
}

impl Stalls {
    fn new() -> Self {
        Self { progress: Progress::at(Instant::now()), turns: 0 }
    }

    fn cut_streams(&mut self, connection: &Connection, streams: &Streams) -> Remaining {
        let now = Instant::now();
        let timeout = connection.downstream.timeouts.get().body;
        let transfers = streams.live();
        let turns = connection.turns.get();
        if std::mem::replace(&mut self.turns, turns) != turns {
            self.progress = Progress::at(now);
        }
        let is_any_waiting = transfers.iter().any(|transfer| transfer.waiting_since().is_some());
        self.progress.look(now, is_any_waiting.then(|| connection.socket.backlog()).flatten());

        let is_stalled = |transfer: &Rc<Transfer>| {
            transfer.waiting_since().is_some_and(|since| now >= since + timeout)
                && (transfer.is_passed_over() || self.progress.has_stalled(timeout))
        };
        if !transfers.is_empty() && transfers.iter().all(|transfer| transfer.is_cut() && is_stalled(transfer))
        {
            return Remaining::OnlyCut;
        }
        transfers.iter().filter(|transfer| is_stalled(transfer)).for_each(|transfer| transfer.cut());
        Remaining::Live
    }
}
