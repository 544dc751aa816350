//! The two things that a second call of the inner service needs: the service, and a request body.

use std::{any::Any, sync::Arc};

use bytes::Bytes;
use http::Request;
use http_body_util::{Empty, Full};

use super::{
    lending::{Lender, Shelf},
    optional_body::MakeEmpty,
};

/// Marks a [`SniffLayer`](crate::SniffLayer) that takes any service, and probes if it knows the type of the
/// request's body. The default.
#[derive(Clone, Copy, Debug)]
pub struct DefaultProbe(());

/// Marks a [`SniffLayer`](crate::SniffLayer) that [can probe](crate::SniffLayer::probe_ranges) with any
/// request body that is `Default`.
#[derive(Clone, Copy, Debug)]
pub struct RangeProbe(());

/// Lets only [`RangeProbe`] require a service that is `Clone` and a body that is `Default`.
///
/// It is not exported, so no other crate can implement it.
pub trait Probe<S, B> {
    /// A body for the probe of `request`, if one can be made.
    fn empty_body(request: &Request<B>) -> Option<B>;

    /// Where the probe will find its service.
    fn shelf(service: &mut Lender<S>) -> Arc<Shelf<S>>;
}

impl<S, B: 'static> Probe<S, B> for DefaultProbe {
    /// Rust cannot ask whether `B` is `Default`, only whether it is a certain type.
    #[inline]
    fn empty_body(request: &Request<B>) -> Option<B> {
        #[cfg(feature = "axum")]
        if let Some(body) = default_if::<axum_core::body::Body, B>()
            .or_else(default_if::<crate::request::UploadBody<axum_core::body::Body>, B>)
        {
            return Some(body);
        }
        default_if::<(), B>()
            .or_else(default_if::<String, B>)
            .or_else(default_if::<Vec<u8>, B>)
            .or_else(default_if::<Bytes, B>)
            .or_else(default_if::<Empty<Bytes>, B>)
            .or_else(default_if::<Full<Bytes>, B>)
            .or_else(|| request.extensions().get().map(|MakeEmpty(make)| make()))
    }

    fn shelf(service: &mut Lender<S>) -> Arc<Shelf<S>> {
        service.shelf()
    }
}

impl<S: Clone, B: Default> Probe<S, B> for RangeProbe {
    fn empty_body(_: &Request<B>) -> Option<B> {
        Some(B::default())
    }

    fn shelf(service: &mut Lender<S>) -> Arc<Shelf<S>> {
        Shelf::with(Some(service.get().clone()))
    }
}

/// The default of `Known`, if `B` is that type.
#[inline]
fn default_if<Known: Default + 'static, B: 'static>() -> Option<B> {
    let make: fn() -> Known = Known::default;
    (&make as &dyn Any).downcast_ref::<fn() -> B>().map(|make| make())
}
