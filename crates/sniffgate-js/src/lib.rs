//! The policy's `Exchange`, for the JavaScript in `js/`, which moves the heads and bytes and keeps the time.
//!
//! Nothing here is the npm package's public API. On targets other than WebAssembly the crate is empty.

#![cfg(target_arch = "wasm32")]

mod fields;

use http::{Request, StatusCode};
use sniffgate_policy::{Decoding, Edit};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

/// One set of settings.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Policy(sniffgate_policy::Policy);

#[wasm_bindgen]
impl Policy {
    /// Reads the settings from a JSON object.
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str) -> Result<Self, JsError> {
        let mut reader = serde_json::Deserializer::from_str(settings);
        Ok(Self(serde_path_to_error::deserialize(&mut reader)?))
    }

    /// How many milliseconds a head may be held back.
    pub fn wait(&self) -> f64 {
        self.0.wait().as_secs_f64() * 1000.0
    }

    /// Reads a request's head. `can_probe` tells whether the origin can be asked twice.
    pub fn begin(
        &self,
        method: &str,
        url: &str,
        headers: &str,
        can_probe: bool,
    ) -> Result<Exchange, JsError> {
        let mut request = Request::builder().method(method).body(())?;
        // A URL that `http` cannot hold, such as one of over 64 KiB, only costs the file its name.
        *request.uri_mut() = url.parse().unwrap_or_default();
        *request.headers_mut() = fields::parse(headers)?;
        let (mut inner, request_edits) = sniffgate_policy::Exchange::begin(&self.0, &mut request);
        let probe = if can_probe { inner.prepare_probe(&request) } else { None };
        Ok(Exchange { inner, request_edits, probe })
    }
}

/// The policy's steps, which are described there.
#[wasm_bindgen]
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each is the policy's step of that name")]
pub enum Step {
    Forward,
    Pass,
    Read,
    Probe,
    ReadProbe,
    Send,
    Refuse,
}

/// The policy's exchange, with its heads and edits as text.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Exchange {
    inner: sniffgate_policy::Exchange,
    request_edits: Vec<Edit>,
    probe: Option<Request<()>>,
}

#[wasm_bindgen]
impl Exchange {
    /// What to do next.
    pub fn step(&self) -> Step {
        match self.inner.step() {
            sniffgate_policy::Step::Forward => Step::Forward,
            sniffgate_policy::Step::Pass => Step::Pass,
            sniffgate_policy::Step::Read => Step::Read,
            sniffgate_policy::Step::Probe => Step::Probe,
            sniffgate_policy::Step::ReadProbe => Step::ReadProbe,
            sniffgate_policy::Step::Send => Step::Send,
            sniffgate_policy::Step::Refuse => Step::Refuse,
        }
    }

    /// The edits to make before the request goes to the origin.
    #[wasm_bindgen(js_name = requestEdits)]
    pub fn request_edits(&self) -> String {
        fields::write_edits(self.request_edits.iter().cloned())
    }

    /// The fields of the probe, as edits to an empty head.
    #[wasm_bindgen(js_name = probeFields)]
    pub fn probe_fields(&self) -> String {
        let lines = self.probe.iter().flat_map(Request::headers);
        fields::write_edits(lines.map(|(name, value)| Edit::Append(name.clone(), value.clone())))
    }

    /// Says whether the response that is reported next comes from `fetch`, and whose that is.
    pub fn expect(&mut self, is_fetched: bool, is_workerd: bool) {
        self.inner.expect(match (is_fetched, is_workerd) {
            (false, _) => Decoding::Unknown,
            (true, false) => Decoding::Fetch,
            (true, true) => Decoding::WorkerdFetch,
        });
    }

    /// Whether the response's body has come decoded.
    #[wasm_bindgen(js_name = isBodyDecoded)]
    pub fn is_body_decoded(&self) -> bool {
        self.inner.is_body_decoded()
    }

    /// The status of the refusal, whose fields are the [edits](Self::decide) to an empty head.
    #[wasm_bindgen(js_name = refusalStatus)]
    pub fn refusal_status(&self) -> u16 {
        self.inner.refusal().status().as_u16()
    }

    /// The origin has sent a head.
    pub fn response(&mut self, status: u16, headers: &str) -> Result<(), JsError> {
        self.inner.response(StatusCode::from_u16(status)?, &fields::parse(headers)?);
        Ok(())
    }

    /// The next bytes of a body have come.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.inner.feed(bytes);
    }

    /// The body has ended, whole.
    pub fn end(&mut self) {
        self.inner.end();
    }

    /// The body has broken off.
    pub fn fail(&mut self) {
        self.inner.fail();
    }

    /// The head of the answer to the probe has come. That of a network error has no valid status.
    #[wasm_bindgen(js_name = probeAnswered)]
    pub fn probe_answered(&mut self, status: u16, headers: &str) -> Result<(), JsError> {
        match StatusCode::from_u16(status) {
            Ok(status) => self.inner.probe_answered(status, &fields::parse(headers)?),
            Err(_) => self.inner.probe_failed(),
        }
        Ok(())
    }

    /// The probe got no answer.
    #[wasm_bindgen(js_name = probeFailed)]
    pub fn probe_failed(&mut self) {
        self.inner.probe_failed();
    }

    /// The wait is over.
    #[wasm_bindgen(js_name = timeOut)]
    pub fn time_out(&mut self) {
        self.inner.time_out();
    }

    /// The edits to the response's head.
    pub fn decide(&self) -> String {
        fields::write_edits(self.inner.decide().edits())
    }
}

/// How many of a file's first bytes [`identify`] reads.
#[wasm_bindgen(js_name = identifyWindow)]
pub fn identify_window() -> usize {
    sniffgate_policy::Window::MAX.get()
}

/// The format that a file's bytes prove or suggest, as four lines: type, name, extension and family.
#[wasm_bindgen]
pub fn identify(bytes: &[u8], name: Option<String>) -> Option<String> {
    let format = sniffgate_policy::identify(bytes, name.as_deref())?;
    Some([format.essence(), format.name(), format.extension(), format.family().name()].join("\n"))
}
