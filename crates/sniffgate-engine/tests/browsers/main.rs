//! The browser profiles and `Page`: against what browsers were recorded doing, rule by rule, and on any input.

mod case;
mod case_files;
mod properties;
mod recordings;
mod rules;
mod waiting;

use sniffgate_engine::Profile;

const BROWSERS: [Profile; 3] = [Profile::Chromium, Profile::Firefox, Profile::Webkit];
