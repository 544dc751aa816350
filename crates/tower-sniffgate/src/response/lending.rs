//! Lets a response's future call the inner service once more, although that need not be `Clone`.
//!
//! While a probe may come, the service lies on a shelf between its owner's calls. The owner takes it from there for
//! as long as it polls or calls it, so no probe can use up the readiness that the owner was promised.

use std::{
    fmt,
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    task::{Context, Poll, ready},
};

use pin_project_lite::pin_project;
use tower::Service;

const SOMEWHERE: &str = "the service is either with its owner or on the shelf";

/// A service, which its owner can always get back.
pub struct Lender<S> {
    held: Option<S>,
    /// Where it is put if it is taken back through a shared reference. To fill this takes two atomic operations,
    /// and axum clones its services for each request, so `held` is not of this type.
    taken_back: OnceLock<S>,
    shelf: Option<Arc<Shelf<S>>>,
}

#[derive(Debug)]
pub struct Shelf<S>(Mutex<Option<S>>);

impl<S> Shelf<S> {
    pub(super) fn with(service: Option<S>) -> Arc<Self> {
        Arc::new(Self(Mutex::new(service)))
    }

    fn lock(&self) -> MutexGuard<'_, Option<S>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S> Lender<S> {
    pub(super) fn new(service: S) -> Self {
        Self { held: Some(service), taken_back: OnceLock::new(), shelf: None }
    }

    pub(super) fn get(&self) -> &S {
        self.held.as_ref().unwrap_or_else(|| self.taken_back.get_or_init(|| take(self.shelf.as_deref())))
    }

    pub(super) fn get_mut(&mut self) -> &mut S {
        self.held.get_or_insert_with(|| self.taken_back.take().unwrap_or_else(|| take(self.shelf.as_deref())))
    }

    pub(super) fn into_inner(self) -> S {
        self.held.or(self.taken_back.into_inner()).unwrap_or_else(|| take(self.shelf.as_deref()))
    }

    /// Where the service will be after each [`call`](Self::call), for as long as this is kept.
    pub(super) fn shelf(&mut self) -> Arc<Shelf<S>> {
        Arc::clone(self.shelf.get_or_insert_with(|| Shelf::with(None)))
    }

    pub(super) fn call<R>(&mut self, request: R) -> S::Future
    where
        S: Service<R>,
    {
        let future = self.get_mut().call(request);
        if let Some(shelf) = self.shelf.as_ref().filter(|shelf| Arc::strong_count(shelf) > 1) {
            *shelf.lock() = self.held.take();
        }
        future
    }

    /// Unlike [`get`](Self::get), it leaves the service where it is.
    fn look<T>(&self, at: impl Fn(&S) -> T) -> T {
        let on_shelf = self.shelf.as_ref().and_then(|shelf| shelf.lock().as_ref().map(&at));
        on_shelf.unwrap_or_else(|| at(self.get()))
    }
}

fn take<S>(shelf: Option<&Shelf<S>>) -> S {
    shelf.and_then(|shelf| shelf.lock().take()).expect(SOMEWHERE)
}

impl<S: Clone> Clone for Lender<S> {
    fn clone(&self) -> Self {
        Self::new(self.look(S::clone))
    }
}

impl<S: fmt::Debug> fmt::Debug for Lender<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.look(|service| format!("{service:?}")))
    }
}

pin_project! {
    /// Sends one request to the service on a shelf, but not until it is polled. It gives `None` if the service
    /// fails or is not there.
    pub struct BorrowedCall<S: Service<R>, R> {
        shelf: Arc<Shelf<S>>,
        request: Option<R>,
        #[pin]
        future: Option<S::Future>,
    }
}

impl<S: Service<R>, R> BorrowedCall<S, R> {
    pub(super) fn new(shelf: Arc<Shelf<S>>, request: R) -> Self {
        Self { shelf, request: Some(request), future: None }
    }
}

impl<S: Service<R>, R> Future for BorrowedCall<S, R> {
    type Output = Option<S::Response>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        if this.request.is_some()
            && let Some(service) = &mut *this.shelf.lock()
            && ready!(service.poll_ready(cx)).is_ok()
        {
            this.future.set(this.request.take().map(|request| service.call(request)));
        }
        this.future.as_pin_mut().map_or(Poll::Ready(None), |future| future.poll(cx).map(Result::ok))
    }
}
