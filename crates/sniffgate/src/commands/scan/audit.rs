//! Decides which findings one response gets: script, disagreement among browsers, or a wrong label.

use sniffgate_engine::{Answer, Outcome, Profile, format::Format, named_enum};

use super::{
    mismatch::Mismatch,
    remedy::{self, Remedy},
};
use crate::inspect::{
    BROWSERS, Guard, GuardResult, Guards, Medium, Prediction, ResponseReader, ResponseSample,
};

const MAX_FURTHER_REMEDIES: usize = 3;

/// One target, and its audit or the reason that it has none.
pub struct ScanEntry {
    pub source: String,
    pub audit: Result<Audit, String>,
}

/// What the browsers and the guard make of one response.
pub struct Audit {
    /// The label's essence, as today's standard reads it.
    pub label: Option<String>,
    pub browsers: Vec<Prediction>,
    pub guard: GuardResult,
    /// The guard's settings.
    pub settings: Guard,
    pub disagree: bool,
    pub mismatch: Option<Mismatch>,
    /// What to store, if there is a finding.
    pub remedy: Option<Remedy>,
}

named_enum! {
    /// Something that `scan` reports about a target.
    pub enum Finding {
        Script = "script",
        Disagreement = "disagreement",
        Mislabelled = "mislabelled",
        Unreadable = "unreadable",
    }
}

impl ScanEntry {
    pub fn findings(&self) -> Vec<Finding> {
        self.audit.as_ref().map_or(vec![Finding::Unreadable], Audit::findings)
    }
}

impl Audit {
    /// Reads as much of the response as the audit takes.
    pub async fn read(mut reader: ResponseReader, guards: &Guards) -> anyhow::Result<Self> {
        let settings = guards.choose(reader.host.as_deref(), reader.response.path_without_query())?;
        reader.read_until(|response| Self::of(response, &settings)).await
    }

    pub fn of(response: &ResponseSample, settings: &Guard) -> Answer<Self> {
        let mut audit = Self::without_remedy(response, settings)?;
        if !audit.findings().is_empty() {
            audit.remedy = Some(audit.find_remedy(response)?);
        }
        Ok(audit)
    }

    fn without_remedy(response: &ResponseSample, settings: &Guard) -> Answer<Self> {
        // Today's standard reads the label, whatever profile a route annotates with.
        let policy = settings.policy.to_builder().profile(Profile::Whatwg).build();
        let guard = GuardResult::of(response, &policy)?;
        let ask = |&profile: &Profile| Prediction::of(response, profile.into());
        let browsers: Vec<_> = BROWSERS.iter().map(ask).collect::<Answer<_>>()?;
        let label = guard.decision.supplied_type().map(str::to_owned);

        // A guard has made this response harmless already, so a wrong label is nothing to act on.
        let mut mismatch =
            if guard.is_guarded { None } else { Mismatch::of(response, &guard.decision, &policy)? };
        // Nor is it if no better one is safe, and the file is only ever saved.
        if mismatch.is_some() && Remedy::of(response, &guard, &policy, true)?.is_download_as_in(response)? {
            mismatch = None;
        }
        let disagree = !guard.is_guarded && disagree(&browsers, mismatch.is_some());
        Ok(Self { label, browsers, guard, settings: settings.clone(), disagree, mismatch, remedy: None })
    }

    /// A remedy is audited in its turn, so that what is stored scans clean. A new label can bring out a new
    /// finding: weak evidence for a format counts only once the label is vague.
    fn find_remedy(&self, response: &ResponseSample) -> Answer<Remedy> {
        let policy = &self.settings.policy;
        let mut remedy = Remedy::of(response, &self.guard, policy, self.mismatch.is_some())?;
        for _ in 0..MAX_FURTHER_REMEDIES {
            let stored = remedy.labels.put_on(response);
            let audit = Self::without_remedy(&stored, &self.settings)?;
            if audit.findings().is_empty() {
                break;
            }
            let next = Remedy::of(&stored, &audit.guard, policy, audit.mismatch.is_some())?.labels;
            remedy.labels =
                if next == remedy.labels { remedy::as_attachment(next, &stored, policy)? } else { next };
        }
        Ok(remedy)
    }

    fn findings(&self) -> Vec<Finding> {
        let findings = [
            self.browsers.iter().any(|browser| browser.runs_script).then_some(Finding::Script),
            self.disagree.then_some(Finding::Disagreement),
            self.mismatch.is_some().then_some(Finding::Mislabelled),
        ];
        findings.into_iter().flatten().collect()
    }
}

/// Whether the browsers differ on script or on what the file is. Two differences do not count: one browser
/// shows a type that another saves; or, under a true label, they name a picture, recording or download differently.
fn disagree(browsers: &[Prediction], is_mislabelled: bool) -> bool {
    let are_all_saved = browsers.iter().all(|browser| browser.outcome == Some(Outcome::Saved));
    let view = |browser: &Prediction| {
        let essence = browser.essence.as_deref().unwrap_or_default();
        let kind = match Medium::of(essence) {
            _ if is_mislabelled => Format::named(essence).map_or(essence, |format| format.essence()),
            _ if are_all_saved => "download",
            Medium::Picture => "picture",
            Medium::Recording => "recording",
            _ => essence,
        };
        (browser.runs_script, kind.to_owned())
    };
    browsers.windows(2).any(|pair| view(&pair[0]) != view(&pair[1]))
}
