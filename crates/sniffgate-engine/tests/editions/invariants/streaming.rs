//! What must hold for any body.

use std::fmt::Debug;

use sniffgate_engine::{Answer, Context, Head, Label, Prefix, Profile, Sniffer, Window};

/// Checks that `ask` has one answer for `body` however it is cut, which bytes past the window do not change.
pub fn assert_streams<T: Debug + PartialEq>(
    body: &[u8],
    window: Window,
    ask: impl Fn(Prefix<'_>) -> Answer<T>,
) {
    let last = ask(Prefix::complete(body));
    assert!(last.is_ok(), "a whole resource has no answer");
    if let Some(header) = body.get(..window.get()) {
        assert_eq!(ask(Prefix::partial(header)), last, "a full window is not final");
        assert_eq!(ask(Prefix::complete(header)), last, "the end of the resource counts past the window");
    }
    let mut decided = false;
    for length in cuts(body.len().min(window.get())) {
        let early = ask(Prefix::partial(&body[..length]));
        if early.is_ok() && !decided {
            assert_eq!(
                ask(Prefix::complete(&body[..length])),
                last,
                "the end after {length} bytes changes it"
            );
            decided = true;
        }
        assert!(!decided || early == last, "{early:?} after {length} bytes, but {last:?} in the end");
    }
}

/// Checks that a sniffer streams, and that its trace agrees with it.
pub fn assert_sniffs(profile: Profile, context: Context, window: Window, head: &Head<'_>, body: &[u8]) {
    let sniffer = Sniffer::new(&Label::read(profile, head)).with_context(context).with_window(window);
    assert_streams(body, window, |prefix| sniffer.sniff(prefix));

    let mut steps = Vec::new();
    let verdict = sniffer.trace(Prefix::complete(body), |step| steps.push(step));
    assert_eq!(verdict, sniffer.sniff(Prefix::complete(body)));
    assert_eq!(verdict.map(|verdict| verdict.rule()), Ok(sniffer.rule()));
    assert!(steps.last().is_some_and(|step| step.applied() && step.rule() == sniffer.rule()), "{steps:?}");
    for step in steps {
        assert!(step.bytes().is_none_or(|range| range.end <= window.get() && body.get(range).is_some()));
        let reason = step.to_string();
        assert!(!reason.is_empty() && reason.bytes().all(|byte| matches!(byte, b' '..=b'~')), "{reason:?}");
    }
}

/// The lengths at which to cut a body of `length` bytes.
///
/// Tests try them all, which takes quadratic time. The fuzzer tries those near either end and one in 32 of
/// the rest. Which ones depends on the length, so it can still reach every cut of any prefix.
fn cuts(length: usize) -> impl Iterator<Item = usize> {
    let is_sampled = move |cut: usize| cut < 16 || length - cut < 8 || (length - cut).is_multiple_of(32);
    (0..=length).filter(move |&cut| !cfg!(fuzzing) || is_sampled(cut))
}
