//! The keys that sign a route's links.

use anyhow::{Context, ensure};
use aws_lc_rs::hmac;

use super::link::{Link, Signature};

const MIN_LENGTH: usize = 32;

/// The first signs, and all verify. There is at least one.
pub struct Keys(Vec<hmac::Key>);

impl Keys {
    /// Each line that is not blank is a key, as it is written. No error quotes one.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut keys = Vec::new();
        // Where a new key was put before a file that Windows saved, the byte order mark is on a later line.
        let lines = text.lines().map(|line| line.trim_start_matches('\u{FEFF}'));
        for (number, line) in (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty()) {
            // As a key, either would be one that a stranger can guess.
            ensure!(!is_comment(line.trim()), "line {number} is a comment, but every line is a key");
            ensure!(
                !line.contains("-----BEGIN "),
                "line {number} begins a PEM block, but every line is a key"
            );
            ensure!(
                line.len() >= MIN_LENGTH,
                "the key on line {number} has {} bytes, and needs at least {MIN_LENGTH}",
                line.len()
            );
            keys.push(hmac::Key::new(hmac::HMAC_SHA256, line.as_bytes()));
        }
        keys.first().context("the file has no key")?;
        Ok(Self(keys))
    }

    pub fn sign(&self, link: &Link) -> Signature {
        hmac::sign(&self.0[0], &link.message()).as_ref().try_into().expect("SHA-256 gives 32 bytes")
    }

    /// Each comparison takes the same time, wherever the signature is wrong.
    pub fn verify(&self, link: &Link, signature: &Signature) -> bool {
        let message = link.message();
        self.0.iter().any(|key| hmac::verify(key, &message, signature).is_ok())
    }
}

/// A random key may start with one of these marks too, but has no space.
fn is_comment(line: &str) -> bool {
    ["#", ";", "//"].iter().any(|mark| line.starts_with(mark)) && line.contains(' ')
}

#[cfg(test)]
mod tests {
    use percent_encoding::percent_decode_str;
    use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

    use super::{super::spell, *};

    fn accepts(keys: &Keys, target: &str) -> bool {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Link::read(path, query).is_some_and(|(link, signature)| keys.verify(&link, &signature))
    }

    #[test]
    fn the_signature_is_the_one_that_openssl_computes() {
        let keys = Keys::parse("0123456789abcdef0123456789abcdef").unwrap();
        let link = "/a%20b.pdf?expires=1798761600&download=Invoice.pdf";
        let signature = "4e6d4b8ea38abac78b477066591a607828bd5dd2c979b0d1b1153ad0d008e7af";
        assert!(accepts(&keys, &format!("{link}&signature={signature}")));
    }

    #[test]
    fn an_old_key_outlasts_a_new_one_being_put_before_its_byte_order_mark() {
        let [old, new] = ["o", "/"].map(|letter| letter.repeat(MIN_LENGTH));
        let link = Link::new(1, b"/a".into(), String::new()).unwrap();
        let signature = Keys::parse(&old).unwrap().sign(&link);
        assert!(Keys::parse(&format!("{new}\n\u{FEFF}{old}")).unwrap().verify(&link, &signature));
    }

    #[test]
    fn no_line_that_a_stranger_can_guess_is_taken_for_a_key() {
        for (line, cause) in [
            ("; The keys of the links to our invoices", "line 1 is a comment"),
            ("  // The keys of the links to our invoices", "line 1 is a comment"),
            ("-----BEGIN OPENSSH PRIVATE KEY-----", "line 1 begins a PEM block"),
        ] {
            assert!(Keys::parse(line).is_err_and(|error| error.to_string().starts_with(cause)), "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_link_with_any_one_part_changed_is_refused(
            (expires, path, download) in (1..u64::MAX, "/[a-c/ +%&=?é]{1,8}", "[a-c +%&=é]{0,4}"),
            (place, removed, added) in (any::<Index>(), 0..2usize, "[0-9a-fA-F/+%&=?.]?"),
        ) {
            let keys = Keys::parse(&"k".repeat(MIN_LENGTH)).unwrap();
            let link = Link::new(expires, path.clone().into(), download).unwrap();
            let good = format!("{}?{}", spell("/", path.as_bytes()).unwrap(), link.query(&keys.sign(&link)));
            prop_assert!(accepts(&keys, &good));

            let (at, mut changed) = (place.index(good.len()), good.clone());
            changed.replace_range(at..at + removed, &added);
            // Another spelling of the same link is no change: `%2f` for `%2F`, or an empty parameter.
            let meaning = |target: &str| {
                let (path, query) = target.split_once('?').unwrap_or((target, ""));
                let pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
                (percent_decode_str(path).collect::<Vec<_>>(), pairs)
            };
            prop_assert_eq!(accepts(&keys, &changed), meaning(&changed) == meaning(&good), "{}", changed);
        }
    }
}
