//! Every public item of `sniffgate-engine` 0.1.

use std::{
    borrow::Cow,
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    ops::Range,
    str::FromStr,
};

use sniffgate_engine::{
    Answer, Coding, Computed, Context, Head, InvalidMimeType, InvalidWindow, Label, MimeType, NeedMore,
    Outcome, Page, Prefix, Profile, Rule, Sniffer, Step, UnknownName, Verdict, Window,
    format::{self, Content, Format},
};

use super::AutoTraits;

fn answer<T>(this: Answer<T>) -> Result<T, NeedMore> {
    this
}

mod coding {
    use super::*;

    implements!(Coding: Clone + Debug + Display + Hash + PartialEq + Copy + Eq + AutoTraits);
    const _: &[Coding] = Coding::ALL;
    const fn name(this: Coding) -> &'static str {
        Coding::name(this)
    }
    numbered!(Coding: Gzip, Deflate, Brotli, Zstd);
}

mod computed {
    use super::*;

    implements!(Computed: Clone + Debug + PartialEq + Copy + Eq + AutoTraits);
    fn variants(this: Computed) {
        match this {
            Computed::Supplied => {}
            Computed::Sniffed(value) => {
                let _: &'static str = value;
            }
            Computed::Undefined => {}
        }
    }
}

mod content {
    use super::*;

    implements!(Content: Clone + Debug + PartialEq + Copy + Eq + AutoTraits);
    fn variants(this: Content) {
        match this {
            Content::Proved(value) => {
                let _: Format = value;
            }
            Content::Suggested(value) => {
                let _: Format = value;
            }
            Content::Markup(value) => {
                let _: &'static str = value;
            }
            Content::Text(value) => {
                let _: Option<&'static str> = value;
            }
            Content::Binary => {}
            _ => {}
        }
    }
}

mod context {
    use super::*;

    implements!(Context: Clone + Debug + Default + Display + FromStr<Err = UnknownName> + Hash + PartialEq + Copy + Eq + AutoTraits);
    const _: &[Context] = Context::ALL;
    const fn name(this: Context) -> &'static str {
        Context::name(this)
    }
    numbered!(Context: Browsing, Image, AudioVideo, Font, Plugin, Style, Script, TextTrack, CacheManifest);
}

mod format_type {
    use super::*;

    implements!(Format: Clone + Debug + Hash + PartialEq + Copy + Eq + AutoTraits);
    const _: Format = Format::SVG;
    fn named(essence: &str) -> Option<Format> {
        Format::named(essence)
    }
    fn essence(this: Format) -> &'static str {
        Format::essence(this)
    }
    fn fits(this: Format, essence: &str) -> bool {
        Format::fits(this, essence)
    }
    fn is_container(this: Format) -> bool {
        Format::is_container(this)
    }
    fn is_passive(this: Format) -> bool {
        Format::is_passive(this)
    }
}

mod head {
    use super::*;

    implements!(Head<'static>: Clone + Debug + Default + AutoTraits);
    const fn new<'a>() -> Head<'a> {
        Head::new()
    }
    fn with_status<'a>(this: Head<'a>, status: u16) -> Head<'a> {
        Head::with_status(this, status)
    }
    fn with_path<'a>(this: Head<'a>, url_path: &'a str) -> Head<'a> {
        Head::with_path(this, url_path)
    }
    fn push<'a>(this: &mut Head<'a>, name: &str, value: &'a [u8]) {
        Head::push(this, name, value)
    }
    fn is_covariant<'a>(this: Head<'static>) -> Head<'a> {
        this
    }
}

mod invalid_mime_type {
    use super::*;

    implements!(InvalidMimeType: Clone + Debug + Display + Error + PartialEq + Copy + Eq + AutoTraits);
}

mod invalid_window {
    use super::*;

    implements!(InvalidWindow: Clone + Debug + Display + Error + PartialEq + Copy + Eq + AutoTraits);
}

mod label {
    use super::*;

    implements!(Label<'static>: Clone + Debug + Copy + AutoTraits);
    fn read<'a>(profile: Profile, head: &'a Head<'a>) -> Label<'a> {
        Label::read(profile, head)
    }
    fn mime_type<'s, 'a>(this: &'s Label<'a>) -> Option<&'s MimeType<'a>> {
        Label::mime_type(this)
    }
    fn charset<'a>(this: &Label<'a>) -> Option<Cow<'a, [u8]>> {
        Label::charset(this)
    }
    fn no_sniff<'a>(this: &Label<'a>) -> bool {
        Label::no_sniff(this)
    }
    fn is_apache_default<'a>(this: &Label<'a>) -> bool {
        Label::is_apache_default(this)
    }
    fn is_blocked<'a>(this: &Label<'a>, context: Context) -> bool {
        Label::is_blocked(this, context)
    }
    fn is_covariant<'a>(this: Label<'static>) -> Label<'a> {
        this
    }
}

mod mime_type {
    use super::*;

    implements!(MimeType<'static>: Clone + Debug + Display + PartialEq + Copy + Eq + AutoTraits);
    fn is_image<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_image(this)
    }
    fn is_audio_or_video<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_audio_or_video(this)
    }
    fn is_font<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_font(this)
    }
    fn is_zip_based<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_zip_based(this)
    }
    fn is_archive<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_archive(this)
    }
    fn is_xml<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_xml(this)
    }
    fn is_html<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_html(this)
    }
    fn is_scriptable<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_scriptable(this)
    }
    fn is_javascript<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_javascript(this)
    }
    fn is_json<'a>(this: &MimeType<'a>) -> bool {
        MimeType::is_json(this)
    }
    fn minimize<'a>(this: &MimeType<'a>, is_supported: impl FnOnce(&str) -> bool) -> Cow<'a, str> {
        MimeType::minimize(this, is_supported)
    }
    fn parse<'a>(input: &'a [u8]) -> Result<MimeType<'a>, InvalidMimeType> {
        MimeType::parse(input)
    }
    fn parse_2014<'a>(input: &'a [u8]) -> Result<MimeType<'a>, InvalidMimeType> {
        MimeType::parse_2014(input)
    }
    fn essence<'a>(this: &MimeType<'a>) -> Cow<'a, str> {
        MimeType::essence(this)
    }
    fn parameter<'a>(this: &MimeType<'a>, name: &str) -> Option<Cow<'a, [u8]>> {
        MimeType::parameter(this, name)
    }
    fn parameters<'a>(
        this: &MimeType<'a>,
    ) -> impl Iterator<Item = (Cow<'a, str>, Option<Cow<'a, [u8]>>)> + use<'a> {
        MimeType::parameters(this)
    }
    fn to_bytes<'a>(this: &MimeType<'a>) -> Vec<u8> {
        MimeType::to_bytes(this)
    }
    fn is_covariant<'a>(this: MimeType<'static>) -> MimeType<'a> {
        this
    }
}

mod need_more {
    use super::*;

    implements!(NeedMore: Clone + Debug + Display + Error + PartialEq + Copy + Eq + AutoTraits);
    const _: NeedMore = NeedMore;
}

mod outcome {
    use super::*;

    implements!(Outcome: Clone + Debug + Display + Hash + PartialEq + Copy + Eq + AutoTraits);
    const _: &[Outcome] = Outcome::ALL;
    const fn name(this: Outcome) -> &'static str {
        Outcome::name(this)
    }
    numbered!(Outcome: Shown, Saved, Error);
}

mod page {
    use super::*;

    implements!(Page: Clone + Debug + PartialEq + Eq + AutoTraits);
    fn open(profile: Profile, head: &Head<'_>, body: Prefix<'_>) -> Answer<Page> {
        Page::open(profile, head, body)
    }
    fn open_within(profile: Profile, head: &Head<'_>, body: Prefix<'_>, window: Window) -> Answer<Page> {
        Page::open_within(profile, head, body, window)
    }
    fn codings(profile: Profile, head: &Head<'_>) -> Vec<Coding> {
        Page::codings(profile, head)
    }
    fn undecodable(profile: Profile, head: &Head<'_>, coding: Coding, input: Prefix<'_>) -> Answer<Page> {
        Page::undecodable(profile, head, coding, input)
    }
    fn outcome(this: &Page) -> Outcome {
        Page::outcome(this)
    }
    fn essence(this: &Page) -> Option<&str> {
        Page::essence(this)
    }
    fn runs_script(this: &Page) -> bool {
        Page::runs_script(this)
    }
}

mod prefix {
    use super::*;

    implements!(Prefix<'static>: Clone + Debug + PartialEq + Copy + Eq + AutoTraits);
    const fn partial<'a>(bytes: &'a [u8]) -> Prefix<'a> {
        Prefix::partial(bytes)
    }
    const fn complete<'a>(bytes: &'a [u8]) -> Prefix<'a> {
        Prefix::complete(bytes)
    }
    fn within<'a>(this: Prefix<'a>, window: Window) -> Prefix<'a> {
        Prefix::within(this, window)
    }
    const fn bytes<'a>(this: Prefix<'a>) -> &'a [u8] {
        Prefix::bytes(this)
    }
    fn starts_with<'a>(this: Prefix<'a>, expected: &[u8]) -> Answer<bool> {
        Prefix::starts_with(this, expected)
    }
    fn is_covariant<'a>(this: Prefix<'static>) -> Prefix<'a> {
        this
    }
}

mod profile {
    use super::*;

    implements!(Profile: Clone + Debug + Default + Display + FromStr<Err = UnknownName> + Hash + PartialEq + Copy + Eq + AutoTraits);
    const _: &[Profile] = Profile::ALL;
    const fn name(this: Profile) -> &'static str {
        Profile::name(this)
    }
    fn window(this: Profile) -> Window {
        Profile::window(this)
    }
    numbered!(Profile: Whatwg, Whatwg2014, Html5_2008, Html5_2007, FeedsFirefox2009, FeedsIe7, FeedsAbarth2009, Chromium, Firefox, Webkit);
}

mod rule {
    use super::*;

    implements!(Rule: Clone + Debug + Display + Hash + PartialEq + Copy + Eq + AutoTraits);
    const _: &[Rule] = Rule::ALL;
    const fn name(this: Rule) -> &'static str {
        Rule::name(this)
    }
    numbered!(Rule: Supplied, NoSniff, Unknown, TextOrBinary, Image, AudioVideo, Font, Feed, Context, Office);
}

mod sniffer {
    use super::*;

    implements!(Sniffer: Clone + Debug + Copy + AutoTraits);
    fn new(label: &Label<'_>) -> Sniffer {
        Sniffer::new(label)
    }
    fn with_context(this: Sniffer, context: Context) -> Sniffer {
        Sniffer::with_context(this, context)
    }
    fn with_window(this: Sniffer, window: Window) -> Sniffer {
        Sniffer::with_window(this, window)
    }
    fn with_no_sniff(this: Sniffer) -> Sniffer {
        Sniffer::with_no_sniff(this)
    }
    fn rule(this: &Sniffer) -> Rule {
        Sniffer::rule(this)
    }
    fn sniff(this: &Sniffer, prefix: Prefix<'_>) -> Answer<Verdict> {
        Sniffer::sniff(this, prefix)
    }
    fn trace(this: &Sniffer, prefix: Prefix<'_>, on_step: impl FnMut(Step)) -> Answer<Verdict> {
        Sniffer::trace(this, prefix, on_step)
    }
}

mod step {
    use super::*;

    implements!(Step: Clone + Debug + Display + AutoTraits);
    fn rule(this: &Step) -> Rule {
        Step::rule(this)
    }
    fn applied(this: &Step) -> bool {
        Step::applied(this)
    }
    fn bytes(this: &Step) -> Option<Range<usize>> {
        Step::bytes(this)
    }
}

mod unknown_name {
    use super::*;

    implements!(UnknownName: Clone + Debug + Display + Error + PartialEq + Copy + Eq + AutoTraits);
}

mod verdict {
    use super::*;

    implements!(Verdict: Clone + Debug + PartialEq + Copy + Eq + AutoTraits);
    fn rule(this: &Verdict) -> Rule {
        Verdict::rule(this)
    }
    fn computed(this: &Verdict) -> Computed {
        Verdict::computed(this)
    }
    fn essence<'a>(this: &Verdict, label: &Label<'a>) -> Option<Cow<'a, str>> {
        Verdict::essence(this, label)
    }
}

mod window {
    use super::*;

    implements!(Window: Clone + Debug + Display + FromStr<Err = InvalidWindow> + Hash + Ord + PartialEq + PartialOrd + Copy + Eq + AutoTraits);
    const _: Window = Window::CLASSIC;
    const _: Window = Window::MAX;
    const fn new(bytes: usize) -> Result<Window, InvalidWindow> {
        Window::new(bytes)
    }
    const fn get(this: Window) -> usize {
        Window::get(this)
    }
}

fn describe(prefix: Prefix<'_>) -> Answer<Content> {
    format::describe(prefix)
}

fn prove(prefix: Prefix<'_>) -> Answer<Option<Format>> {
    format::prove(prefix)
}

fn respell(essence: &str) -> Option<&'static str> {
    format::respell(essence)
}
