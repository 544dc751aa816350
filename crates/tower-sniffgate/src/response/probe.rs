//! Calling the inner service a second time, for the start of a file.

use std::pin::Pin;

use http::Request;
use sniffgate_policy::Exchange;
use tower::{Service, util::Oneshot};

/// Marks a [`SniffLayer`](crate::SniffLayer) that calls its service once for each request. The default.
#[derive(Clone, Copy, Debug)]
pub struct NoProbe(pub(super) ());

/// Marks a [`SniffLayer`](crate::SniffLayer) that [probes](crate::SniffLayer::probe_ranges).
#[derive(Clone, Copy, Debug)]
pub struct RangeProbe(pub(super) ());

/// Lets only the layers that probe require a service that is `Clone` and a body that is `Default`.
///
/// It is not exported, so no other crate can implement it.
pub trait Probe<S: Service<Request<B>>, B> {
    /// Sends nothing until it is polled.
    type Future: Future<Output = Result<S::Response, S::Error>>;

    /// The probe for `request`, in case its response should need one.
    fn prepare(
        &self,
        service: &S,
        request: &Request<B>,
        exchange: &mut Exchange,
    ) -> Option<Pin<Box<Self::Future>>>;
}

impl<S: Service<Request<B>>, B> Probe<S, B> for NoProbe {
    type Future = S::Future;

    fn prepare(&self, _: &S, _: &Request<B>, _: &mut Exchange) -> Option<Pin<Box<S::Future>>> {
        None
    }
}

impl<S: Service<Request<B>> + Clone, B: Default> Probe<S, B> for RangeProbe {
    type Future = Oneshot<S, Request<B>>;

    fn prepare(
        &self,
        service: &S,
        request: &Request<B>,
        exchange: &mut Exchange,
    ) -> Option<Pin<Box<Self::Future>>> {
        let probe = exchange.prepare_probe(request)?.map(|()| B::default());
        Some(Box::pin(Oneshot::new(service.clone(), probe)))
    }
}
