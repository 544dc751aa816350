//! Every recorded case. `--nocapture` prints the scores and each miss.

use std::{collections::BTreeSet, fmt};

use sniffgate_engine::{MimeType, Profile};

use crate::{BROWSERS, case::Case};

#[test]
fn each_profile_agrees_with_its_browser_in_99_of_100_cases() {
    assert_agreement(&Case::all(), 99);
}

#[test]
fn each_profile_agrees_in_95_of_100_cases_that_were_written_after_it() {
    let mut cases = Case::all();
    cases.retain(|case| case.place.starts_with("held-out"));
    assert_agreement(&cases, 95);
}

/// A percentage would let a rare rule break unnoticed. Each line of the list is a case, a profile, and the
/// answer that it gets wrong. Most are a "script runs" that the profile gives when it cannot be sure.
#[test]
fn the_profiles_miss_exactly_the_known_cases() {
    let cases = Case::all();
    let scores = BROWSERS.map(|profile| scores(profile, &cases));
    let misses: BTreeSet<_> =
        scores.as_flattened().iter().flat_map(|score| &score.misses).map(String::as_str).collect();
    let known: BTreeSet<_> = include_str!("known-misses.txt").lines().collect();
    let new: Vec<_> = misses.difference(&known).collect();
    let gone: Vec<_> = known.difference(&misses).collect();
    assert!(new.is_empty() && gone.is_empty(), "new misses: {new:#?}\nno longer missed: {gone:#?}");
}

#[test]
fn no_profile_says_no_script_where_script_ran() {
    for case in Case::all() {
        for profile in BROWSERS.into_iter().filter(|&profile| case.recorded(profile).script_ran) {
            assert!(case.open(profile).0.runs_script(), "{profile} at {}", case.place);
        }
    }
}

fn assert_agreement(cases: &[Case], percent: usize) {
    let scores = BROWSERS.map(|profile| scores(profile, cases));
    for (profile, scores) in BROWSERS.iter().zip(&scores) {
        println!("{profile}: {}", scores.each_ref().map(Score::to_string).join(", "));
    }
    for score in scores.as_flattened() {
        assert!(score.total >= 200 && score.right() * 100 >= score.total * percent, "{score}");
    }
}

/// The type counts where the browser reported a well-formed one, and script where the decoded body has any.
fn scores(profile: Profile, cases: &[Case]) -> [Score; 3] {
    let [mut outcomes, mut types, mut scripts] = ["outcome", "type", "script"].map(Score::new);
    for case in cases {
        let recorded = case.recorded(profile);
        let (page, body) = case.open(profile);
        let count = |score: &mut Score, is_right: bool| {
            score.total += 1;
            if !is_right {
                score.misses.push(format!("{} {profile} {}", case.place, score.name));
                println!("{profile} misses the {} at {}: {page:?} for {recorded:?}", score.name, case.place);
            }
        };
        count(&mut outcomes, page.outcome().name() == recorded.outcome);
        if let Ok(reported) = MimeType::parse(recorded.essence.as_bytes()) {
            count(&mut types, page.essence() == Some(&reported.essence()));
        }
        let printable: Vec<u8> = body.into_iter().filter(|&byte| byte != 0).collect();
        if recorded.script_ran || String::from_utf8_lossy(&printable).contains("self.ran=1") {
            count(&mut scripts, page.runs_script() == recorded.script_ran);
        }
    }
    [outcomes, types, scripts]
}

struct Score {
    name: &'static str,
    /// As the lines of `known-misses.txt`.
    misses: Vec<String>,
    total: usize,
}

impl Score {
    fn new(name: &'static str) -> Self {
        Self { name, misses: Vec::new(), total: 0 }
    }

    fn right(&self) -> usize {
        self.total - self.misses.len()
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} of {}", self.name, self.right(), self.total)
    }
}
