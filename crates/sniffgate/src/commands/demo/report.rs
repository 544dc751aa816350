//! What the page shows of one file.

use http::HeaderMap;
use serde_json::{Value, json};
use sniffgate_engine::{Answer, Outcome, Profile, Window};

use super::store::File;
use crate::inspect::{BROWSERS, End, Field, Guarded, Opinion, Response, count};

/// The report on `file`, as the host sends it with `headers`.
pub fn on(file: &File, headers: &HeaderMap) -> Answer<Value> {
    // The host uses no content coding, so nobody reads past the largest window.
    let start = &file.body[..file.body.len().min(Window::MAX.get())];
    let origin = Response {
        fields: fields(headers),
        path: file.path.clone(),
        body: start.to_vec(),
        end: if start.len() == file.body.len() { End::Whole } else { End::Open },
        ..Response::default()
    };
    let guarded = Guarded::of(&origin, None)?;
    let readings = BROWSERS.into_iter().chain([Profile::Whatwg]).map(|profile| reading(&origin, profile));
    Ok(json!({
        "size": file.body.len(),
        "start": start,
        "action": guarded.decision.action().name(),
        "origin": side(&origin)?,
        "guard": side(&Response { fields: fields(&guarded.headers), ..origin.clone() })?,
        "readings": readings.chain([Ok(guard_reading(&origin, &guarded))]).collect::<Answer<Value>>()?,
    }))
}

fn fields(headers: &HeaderMap) -> Vec<Field> {
    headers.iter().map(|(name, value)| Field::new(name.as_str(), value.as_bytes())).collect()
}

/// A response's headers, and what each browser does with it.
fn side(response: &Response) -> Answer<Value> {
    let line = |field: &Field| format!("{}: {}", field.name, String::from_utf8_lossy(&field.value));
    let browsers = BROWSERS.into_iter().map(|profile| {
        let opinion = Opinion::of(response, profile.into())?;
        Ok(json!({
            "name": profile.name(),
            "outcome": opinion.outcome.unwrap_or(Outcome::Error).name(),
            "type": opinion.essence,
            "runs_script": opinion.runs_script,
        }))
    });
    Ok(json!({
        "headers": response.fields.iter().map(line).collect::<Value>(),
        "browsers": browsers.collect::<Answer<Value>>()?,
    }))
}

/// How one profile comes to its type.
fn reading(response: &Response, profile: Profile) -> Answer<Value> {
    let opinion = Opinion::of(response, profile.into())?;
    let applied = opinion.steps.iter().filter(|step| step.applied());
    let mut steps: Vec<_> = applied.map(ToString::to_string).collect();
    if let Some(essence) = opinion.essence.as_ref().filter(|_| opinion.essence != opinion.sniffed) {
        steps.push(format!("but in the end the browser takes it for {essence}"));
    }
    Ok(json!({ "name": profile.name(), "reason": steps.join("; ") + ".", "bytes": opinion.deciding_bytes() }))
}

/// The guard's deciding bytes are the shortest start of the body that gets an answer from it.
fn guard_reading(response: &Response, guarded: &Guarded) -> Value {
    let mut seen = Response { body: Vec::new(), end: End::Open, ..response.clone() };
    let mut unseen = response.body.iter();
    while let (Err(_), Some(&byte)) = (Guarded::of(&seen, None), unseen.next()) {
        seen.body.push(byte);
    }
    let finding = guarded.decision.format().map(|format| format!(" finds {format},")).unwrap_or_default();
    let reason = format!("it reads {},{finding} and {}.", count(seen.body.len(), "byte"), guarded.summary());
    json!({ "name": "guard", "reason": reason, "bytes": 0..seen.body.len() })
}
