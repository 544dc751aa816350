//! Predicts what one profile does with a response: its type, whether it is shown, and whether script runs.

use std::{borrow::Cow, ops::Range};

use serde::{Serialize, Serializer, ser::SerializeStruct};
use sniffgate_engine::{
    Answer, Context, Label, NeedMore, Outcome, Page, Prefix, Profile, Rule, Sniffer, Step, Window,
};
use sniffgate_policy::Skipped;

use super::{BodyEnd, DecodedBody, ResponseSample, decoded::Remainder};

/// The profiles that predict a real browser.
pub const BROWSERS: [Profile; 3] = [Profile::Chromium, Profile::Firefox, Profile::Webkit];

/// Takes the place of a body that cannot be seen: if some body could run script, we say that this one does.
const WORST_BODY: &[u8] = b"<html><script>";

/// What one profile makes of a response. Its text comes from the response, and may hold any character.
pub struct Prediction {
    pub scenario: Scenario,
    /// The label, serialized as the profile's edition does it.
    pub supplied: Option<String>,
    pub charset: Option<String>,
    pub no_sniff: bool,
    /// Whether Fetch refuses the response in this context.
    pub is_blocked: bool,
    pub rule: Rule,
    pub steps: Vec<Step>,
    /// The decoded bytes that the steps refer to.
    pub bytes: Vec<u8>,
    /// The type that sniffing computes.
    pub sniffed: Option<String>,
    /// The final type. A browser may replace the sniffed one with that of the extension or of a multipart
    /// body's part, or refuse the page.
    pub essence: Option<String>,
    /// Why the steps lacked bytes that they wanted.
    pub skipped: Option<Skipped>,
    /// What happens on opening the response as a page, whatever the context, if that can be known.
    pub outcome: Option<Outcome>,
    pub runs_script: bool,
}

/// What a prediction assumes: who reads the response, what for, and how many bytes count.
#[derive(Clone, Copy)]
pub struct Scenario {
    pub profile: Profile,
    pub context: Context,
    pub window: Window,
}

impl From<Profile> for Scenario {
    fn from(profile: Profile) -> Self {
        Self { profile, context: Context::Browsing, window: profile.window() }
    }
}

impl Prediction {
    /// There is always an answer unless the response is still open.
    pub fn of(response: &ResponseSample, scenario: Scenario) -> Answer<Self> {
        let Scenario { profile, context, window } = scenario;
        let is_browser = BROWSERS.contains(&profile);
        let head = response.head();
        let decoded = DecodedBody::of(response, profile);
        let label = Label::read(profile, &head);

        let open = |body| Page::open_within(profile, &head, body, window);
        let page = match decoded.remainder {
            Remainder::Rejected(coding) if is_browser => {
                Page::undecodable(profile, &head, coding, decoded.prefix())
            }
            _ => open(decoded.prefix()),
        };
        let (page, runs_script) = match page {
            Ok(page) => (Some(page.clone()), page.runs_script()),
            Err(NeedMore) if decoded.may_grow() => return Err(NeedMore),
            Err(NeedMore) => {
                let is_multipart = label.mime_type().is_some_and(|it| it.essence().starts_with("multipart/"));
                (None, is_multipart || open(Prefix::complete(WORST_BODY))?.runs_script())
            }
        };

        // An edition says nothing of ranges or codings, so it sees the bytes that the proxy would see.
        let evidence = (!is_browser).then(|| response.evidence(window));
        let (prefix, skip_reason) = match (&evidence, &page, decoded.remainder) {
            (Some(evidence), ..) => (evidence.prefix(), evidence.skipped()),
            // Some browsers sniff bytes that they could not decode, and others go on as if there were none.
            (None, Some(page), Remainder::Rejected(_))
                if page.essence() != open(decoded.prefix())?.essence() =>
            {
                (Prefix::complete(b""), None)
            }
            (None, ..) => (decoded.prefix(), why_no_more(response, &decoded)),
        };
        let sniffer = Sniffer::new(&label).with_context(context).with_window(window);
        let mut steps = Vec::new();
        let (sniffed, skipped) = match sniffer.trace(prefix, |step| steps.push(step)) {
            Ok(verdict) => (verdict.essence(&label).map(Cow::into_owned), None),
            Err(NeedMore) => (None, Some(skip_reason.ok_or(NeedMore)?)),
        };

        Ok(Self {
            scenario,
            supplied: label.mime_type().map(|mime_type| latin1(&mime_type.to_bytes())),
            charset: label.charset().map(|charset| latin1(&charset)),
            no_sniff: label.no_sniff(),
            is_blocked: label.is_blocked(context),
            rule: sniffer.rule(),
            steps,
            bytes: prefix.within(window).bytes().to_vec(),
            essence: match &page {
                Some(page) if is_browser && context == Context::Browsing => page.essence().map(str::to_owned),
                _ => sniffed.clone(),
            },
            sniffed,
            skipped,
            outcome: page.map(|page| page.outcome()),
            runs_script,
        })
    }

    /// Which of [`bytes`](Self::bytes) gave the type, if any did.
    pub fn deciding_bytes(&self) -> Option<Range<usize>> {
        self.sniffed.as_ref().and(self.steps.iter().rev().find_map(Step::bytes))
    }
}

impl Serialize for Prediction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Prediction", 9)?;
        object.serialize_field("profile", self.scenario.profile.name())?;
        object.serialize_field("context", self.scenario.context.name())?;
        object.serialize_field("rule", self.rule.name())?;
        object.serialize_field("supplied", &self.supplied)?;
        object.serialize_field("charset", &self.charset)?;
        object.serialize_field("type", &self.essence)?;
        object.serialize_field("blocked", &self.is_blocked)?;
        object.serialize_field("outcome", &self.outcome.map(Outcome::name))?;
        object.serialize_field("runs_script", &self.runs_script)?;
        object.end()
    }
}

/// Bytes as the standards turn them into text: one character each.
fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// Why no more decoded bytes will come, unless some may.
fn why_no_more(response: &ResponseSample, decoded: &DecodedBody<'_>) -> Option<Skipped> {
    let cause = if response.end == BodyEnd::Omitted { Skipped::NoBody } else { Skipped::Encoding };
    (!decoded.may_grow()).then_some(cause)
}
