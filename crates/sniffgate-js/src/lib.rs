//! The policy's calls, for the JavaScript in `js/`, which moves the heads and bytes and keeps the time.
//!
//! Nothing here is the npm package's public API. On targets other than WebAssembly the crate is empty.

#![cfg(target_arch = "wasm32")]

mod fields;

use std::rc::Rc;

use http::{Request, StatusCode};
use sniffgate_policy::{Edit, Peeker, RequestInfo};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

/// One set of settings.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Policy(Rc<sniffgate_policy::Policy>);

#[wasm_bindgen]
impl Policy {
    /// Reads the settings from a JSON object.
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str) -> Result<Self, JsError> {
        let mut reader = serde_json::Deserializer::from_str(settings);
        Ok(Self(Rc::new(serde_path_to_error::deserialize(&mut reader)?)))
    }

    /// How many milliseconds a head may be held back.
    pub fn wait(&self) -> f64 {
        self.0.wait().as_secs_f64() * 1000.0
    }

    /// Reads a request's head.
    pub fn begin(&self, method: &str, url: &str, headers: &str) -> Result<Exchange, JsError> {
        let mut request = Request::builder().method(method).body(())?;
        // A URL that `http` cannot hold, such as one of over 64 KiB, only costs the file its name.
        *request.uri_mut() = url.parse().unwrap_or_default();
        *request.headers_mut() = fields::parse(headers)?;
        Ok(Exchange { policy: Rc::clone(&self.0), request, peeker: None })
    }
}

/// A request, and what has been seen of its response.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Exchange {
    policy: Rc<sniffgate_policy::Policy>,
    request: Request<()>,
    peeker: Option<Peeker>,
}

#[wasm_bindgen]
impl Exchange {
    /// The edits to make before the request goes to the origin.
    #[wasm_bindgen(js_name = requestEdits)]
    pub fn request_edits(&self) -> String {
        fields::write_edits(self.policy.request_edits(&self.request))
    }

    /// The fields of the GET to send if the response wants a probe, as edits to an empty head.
    #[wasm_bindgen(js_name = probeFields)]
    pub fn probe_fields(&self) -> Option<String> {
        let probe = self.policy.probe_request(&self.request)?;
        let edits = probe.headers().iter().map(|(name, value)| Edit::Append(name.clone(), value.clone()));
        Some(fields::write_edits(edits))
    }

    /// Reads the response's head, and forgets any that was read before. The methods below need one.
    #[wasm_bindgen(js_name = readResponse)]
    pub fn read_response(&mut self, status: u16, headers: &str) -> Result<(), JsError> {
        let (status, headers) = (StatusCode::from_u16(status)?, fields::parse(headers)?);
        self.peeker = Some(self.policy.peek_response(&RequestInfo::of(&self.request), status, &headers));
        Ok(())
    }

    /// Whether more of the body could change the decision.
    #[wasm_bindgen(js_name = wantsBytes)]
    pub fn wants_bytes(&mut self) -> bool {
        self.peeker().wants_bytes()
    }

    /// Takes the next bytes of the body.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.peeker().feed(bytes);
    }

    /// The body has ended, whole.
    pub fn end(&mut self) {
        self.peeker().end();
    }

    /// The body broke off.
    pub fn fail(&mut self) {
        self.peeker().fail();
    }

    /// The wait is over.
    #[wasm_bindgen(js_name = timeOut)]
    pub fn time_out(&mut self) {
        self.peeker().time_out();
    }

    /// Whether a probe would give what the guard lacks.
    #[wasm_bindgen(js_name = wantsProbe)]
    pub fn wants_probe(&mut self) -> bool {
        self.peeker().wants_probe()
    }

    /// Reads the head of the answer to the probe.
    #[wasm_bindgen(js_name = readProbe)]
    pub fn read_probe(&mut self, status: u16, headers: &str) -> Result<(), JsError> {
        let policy = Rc::clone(&self.policy);
        match StatusCode::from_u16(status) {
            Ok(status) => policy.peek_probe(self.peeker(), status, &fields::parse(headers)?),
            Err(_) => self.probe_failed(),
        }
        Ok(())
    }

    /// The probe got no answer.
    #[wasm_bindgen(js_name = probeFailed)]
    pub fn probe_failed(&mut self) {
        self.peeker().probe_failed();
    }

    /// The edits to the response's head.
    pub fn decide(&mut self) -> String {
        let policy = Rc::clone(&self.policy);
        fields::write_edits(policy.decide(self.peeker()).edits())
    }

    fn peeker(&mut self) -> &mut Peeker {
        self.peeker.as_mut().expect("the response's head is read first")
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
