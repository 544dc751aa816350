//! Every public item of `tower-sniffgate` 0.1, but for the generic types in `service.rs`.

use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    time::Duration,
};

use http::{HeaderMap, Method, StatusCode};
use sniffgate_engine::Prefix;
use tower_sniffgate::{
    Action, Active, Decision, Decoder, InvalidPassiveType, Mode, NoProbe, Peeker, Policy, Profile,
    RangeProbe, Rule, Skipped, SniffLayer, Trusted, Window,
};

use super::AutoTraits;

fn reexports(
    these: (Profile, Rule, Window),
) -> (sniffgate_engine::Profile, sniffgate_engine::Rule, sniffgate_engine::Window) {
    these
}

mod action {
    use super::*;

    implements!(Action: Clone + Debug + Display + Hash + PartialEq + Copy + Eq + AutoTraits);
    fn name(this: Action) -> &'static str {
        Action::name(this)
    }
    numbered!(Action: None, Relabel, Text, Sandbox, Download);
}

mod active {
    use super::*;

    implements!(Active: Clone + Debug + Default + Display + Hash + PartialEq + Copy + Eq + AutoTraits);
    const _: &[Active] = Active::ALL;
    fn name(this: Active) -> &'static str {
        Active::name(this)
    }
    numbered!(Active: Download, Sandbox, Text);
}

mod decision {
    use super::*;

    implements!(Decision: Clone + Debug + AutoTraits);
    fn apply(this: &Decision, headers: &mut HeaderMap) {
        Decision::apply(this, headers)
    }
    fn profile(this: &Decision) -> Profile {
        Decision::profile(this)
    }
    fn rule(this: &Decision) -> Rule {
        Decision::rule(this)
    }
    fn supplied_type(this: &Decision) -> Option<&str> {
        Decision::supplied_type(this)
    }
    fn sniffed_type(this: &Decision) -> Option<&str> {
        Decision::sniffed_type(this)
    }
    fn served_type(this: &Decision) -> Option<&str> {
        Decision::served_type(this)
    }
    fn format(this: &Decision) -> Option<&'static str> {
        Decision::format(this)
    }
    fn skipped(this: &Decision) -> Option<Skipped> {
        Decision::skipped(this)
    }
    fn action(this: &Decision) -> Action {
        Decision::action(this)
    }
    fn is_attachment(this: &Decision) -> bool {
        Decision::is_attachment(this)
    }
    fn waited(this: &Decision) -> Duration {
        Decision::waited(this)
    }
}

mod decoder {
    use super::*;

    implements!(Decoder: Debug + Send + Sync + Unpin);
    fn new(coding: &[u8], window: Window) -> Option<Decoder> {
        Decoder::new(coding, window)
    }
    fn feed(this: &mut Decoder, encoded: &[u8]) {
        Decoder::feed(this, encoded)
    }
    fn end(this: &mut Decoder) {
        Decoder::end(this)
    }
    fn wants_bytes(this: &Decoder) -> bool {
        Decoder::wants_bytes(this)
    }
    fn is_broken(this: &Decoder) -> bool {
        Decoder::is_broken(this)
    }
    fn prefix(this: &Decoder) -> Prefix<'_> {
        Decoder::prefix(this)
    }
}

mod invalid_passive_type {
    use super::*;

    implements!(InvalidPassiveType: Clone + Debug + Display + Error + PartialEq + Eq + AutoTraits);
}

mod mode {
    use super::*;

    implements!(Mode: Clone + Debug + Display + Hash + PartialEq + Copy + Eq + AutoTraits);
    const _: &[Mode] = Mode::ALL;
    fn name(this: Mode) -> &'static str {
        Mode::name(this)
    }
    numbered!(Mode: Observe, Rewrite, Guard);
}

mod no_probe {
    use super::*;

    implements!(NoProbe: Clone + Debug + Copy + AutoTraits);
}

mod peeker {
    use super::*;

    implements!(Peeker: Debug + Send + Sync + Unpin);
    fn wants_bytes(this: &Peeker) -> bool {
        Peeker::wants_bytes(this)
    }
    fn feed(this: &mut Peeker, data: &[u8]) {
        Peeker::feed(this, data)
    }
    fn end(this: &mut Peeker) {
        Peeker::end(this)
    }
    fn fail(this: &mut Peeker) {
        Peeker::fail(this)
    }
}

mod policy {
    use super::*;

    implements!(Policy: Clone + Debug + AutoTraits);
    fn peek(this: &Policy, method: &Method, status: StatusCode, headers: &HeaderMap) -> Peeker {
        Policy::peek(this, method, status, headers)
    }
    fn decide(this: &Policy, peeker: &Peeker) -> Decision {
        Policy::decide(this, peeker)
    }
}

mod range_probe {
    use super::*;

    implements!(RangeProbe: Clone + Debug + Copy + AutoTraits);
}

mod skipped {
    use super::*;

    implements!(Skipped: Clone + Debug + Display + Hash + PartialEq + Copy + Eq + AutoTraits);
    fn name(this: Skipped) -> &'static str {
        Skipped::name(this)
    }
    numbered!(Skipped: NoBody, Partial, Encoding, Timeout, Error);
}

mod sniff_layer {
    use super::*;

    fn observe() -> SniffLayer {
        SniffLayer::observe()
    }
    fn rewrite() -> SniffLayer {
        SniffLayer::rewrite()
    }
    fn guard() -> SniffLayer {
        SniffLayer::guard()
    }
    fn new(mode: Mode) -> SniffLayer {
        SniffLayer::new(mode)
    }
    fn probe_ranges(this: SniffLayer) -> SniffLayer<RangeProbe> {
        SniffLayer::probe_ranges(this)
    }
    fn profile<P>(this: SniffLayer<P>, profile: Profile) -> SniffLayer<P> {
        SniffLayer::profile(this, profile)
    }
    fn window<P>(this: SniffLayer<P>, window: Window) -> SniffLayer<P> {
        SniffLayer::window(this, window)
    }
    fn wait<P>(this: SniffLayer<P>, limit: Duration) -> SniffLayer<P> {
        SniffLayer::wait(this, limit)
    }
    fn annotate<P>(this: SniffLayer<P>, enabled: bool) -> SniffLayer<P> {
        SniffLayer::annotate(this, enabled)
    }
    fn decoder_memory<P>(this: SniffLayer<P>, bytes: usize) -> SniffLayer<P> {
        SniffLayer::decoder_memory(this, bytes)
    }
    fn active<P>(this: SniffLayer<P>, active: Active) -> SniffLayer<P> {
        SniffLayer::active(this, active)
    }
    fn revalidate<P>(this: SniffLayer<P>, enabled: bool) -> SniffLayer<P> {
        SniffLayer::revalidate(this, enabled)
    }
    fn trust_as_passive<P>(this: SniffLayer<P>, essence: &str) -> Result<SniffLayer<P>, InvalidPassiveType> {
        SniffLayer::trust_as_passive(this, essence)
    }
    fn remove_passive<P>(this: SniffLayer<P>, essence: &str) -> Result<SniffLayer<P>, InvalidPassiveType> {
        SniffLayer::remove_passive(this, essence)
    }
    fn policy<P>(this: &SniffLayer<P>) -> &Policy {
        SniffLayer::policy(this)
    }
}

mod trusted {
    use super::*;

    implements!(Trusted: Clone + Debug + Default + PartialEq + Copy + Eq + AutoTraits);
    const _: Trusted = Trusted;
}
