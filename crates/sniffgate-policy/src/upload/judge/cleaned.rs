//! What is left of a file's name after Werkzeug's `secure_filename`, which Flask's applications store files under.
//!
//! It decomposes each character, keeps what is then ASCII, and trims the ends. So `a.ĥtml`, `a．html` and `a.html/`
//! all become `a.html`. Unicode's tables are too large for the WebAssembly modules, so the blocks that hold such
//! letters stand for any letters.

/// The extensions that such a letter is taken to complete.
const RUNNING: [&str; 9] = ["html", "htm", "shtml", "xhtml", "xht", "js", "mjs", "svg", "xml"];

/// The extension of the cleaned name, in lower case. Where that is in doubt, it is one that runs.
pub(super) fn extension_of(name: &[u8]) -> Option<String> {
    let name: String = String::from_utf8_lossy(name).chars().map(plain).collect();
    let is_kept = |c: char| c.is_ascii_alphanumeric() || may_become_letters(c);
    let (_, end) = name.trim_end_matches(|c| !is_kept(c)).rsplit_once('.')?;
    let extension: String = end.to_ascii_lowercase().chars().filter(|&c| is_kept(c)).collect();
    let running = RUNNING.into_iter().find(|running| may_become(&extension, running));
    Some(running.map_or(extension, str::to_owned))
}

/// ASCII for a full-width character, and a dot for one that decomposes into a dot, such as `…` and `⒈`.
fn plain(c: char) -> char {
    match c {
        '！'..='～' => char::from((u32::from(c) - u32::from('！')) as u8 + b'!'),
        '․'..='…' | '⒈'..='⒛' | '㏂' | '㏇' | '㏘' | '︙' | '︰' | '﹒' | '🄀' => '.',
        _ => c,
    }
}

/// Whether `c` is in a block that has other forms of the letters in [`RUNNING`].
fn may_become_letters(c: char) -> bool {
    matches!(
        c,
        '\u{11C}'..='\u{2E3}' // With accents, and raised
        | '\u{1D33}'..='\u{1E9B}'
        | '\u{2093}'..='\u{217F}' // Lowered, in symbols such as ™, and Roman numerals
        | '\u{249C}'..='\u{24E9}' // In circles and brackets
        | '\u{2C7C}'..='\u{2C7D}'
        | '\u{32CC}'..='\u{33DE}' // Units, such as ㎖
        | '\u{A7F1}'
        | '\u{FB05}'..='\u{FB06}' // Ligatures
        | '\u{1CCD6}'..='\u{1F14D}' // Outlined, mathematical, and in squares
    )
}

/// Whether the ASCII stretches of `extension` start, lie in, and end `target`.
fn may_become(extension: &str, target: &str) -> bool {
    // An alphabet's letter gives at most one of `target`'s. Only symbols and ligatures, from U+2000 on, give more.
    if extension.chars().count() < target.len() && extension.chars().all(|c| c < '\u{2000}') {
        return false;
    }
    let Some((start, rest)) = extension.split_once(may_become_letters) else { return false };
    let (middle, end) = rest.rsplit_once(may_become_letters).unwrap_or(("", rest));
    let between = target.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    between.is_some_and(|between| middle.split(may_become_letters).all(|stretch| between.contains(stretch)))
}
