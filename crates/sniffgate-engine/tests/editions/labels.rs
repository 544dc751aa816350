//! Fetch's reading of the fields, and the names and numbers that users type.

use sniffgate_engine::{NeedMore, Rule, Window};

use crate::*;

#[test]
fn fetch_takes_the_last_value_and_the_charset_of_its_run() {
    let cases: [(&[&str], &str); 11] = [
        (&["a/b;charset=x;c=d", "A/B;e=f"], "a/b;e=f;charset=x"),
        (&["a/b;charset=x", "a/b;charset=y"], "a/b;charset=y"),
        (&["a/b;charset=x", "a/b;charset=y", "a/b"], "a/b;charset=x"),
        (&["a/b", "a/b;charset=y", "a/b"], "a/b"),
        (&["a/b;charset=x", "c/d", "a/b"], "a/b"),
        (&["c/d", "a/b;charset=x", "*/*", "", "invalid", "a/b"], "a/b;charset=x"),
        (&["a/b;c=\"d", "e/f"], "a/b;c=\"d, e/f\""),
        (&[r#"a/b;c="d\",e/f""#], r#"a/b;c="d\",e/f""#),
        (&[r#"a/b;c="d\\",e/f"#], "e/f"),
        (&["a/b,"], "a/b"),
        (&["*/*;charset=x", ","], NONE),
    ];
    for (lines, expected) in cases {
        assert_eq!(supplied(Profile::Whatwg, lines), expected, "{lines:?}");
    }
}

#[test]
fn field_names_are_read_in_any_case_and_others_are_ignored() {
    let head = head(&["CONTENT-TYPE: text/plain", "Content-Typo: a/b", "x-content-type-options: nosniff"]);
    let head = head.with_status(404).with_path("/page.html");
    let label = Label::read(Profile::Whatwg, &head);
    assert!(label.is_apache_default() && label.no_sniff());
}

#[test]
fn the_label_selects_the_rule() {
    let cases: [(&[&str], Rule); 8] = [
        (&[], Rule::Unknown),
        (&["a/b"], Rule::Supplied),
        (&[HTML, "X-Content-Type-Options: nosniff"], Rule::Supplied),
        (&["a/b", "X-Content-Type-Options: nosniff"], Rule::NoSniff),
        (&[TEXT], Rule::TextOrBinary),
        (&["image/x"], Rule::Image),
        (&["image/a-subtype-that-is-longer-than-any-in-the-tables"], Rule::Image),
        (&["audio/x"], Rule::AudioVideo),
    ];
    for (lines, rule) in cases {
        assert_eq!(sniffer(Profile::Whatwg, lines).rule(), rule, "{lines:?}");
    }
    assert_eq!(sniffer(Profile::Whatwg2014, &[HTML]).rule(), Rule::Feed);
}

#[test]
fn names_parse_in_any_case_and_an_error_lists_them() {
    let profiles = "netscape".parse::<Profile>().unwrap_err().to_string();
    for &profile in Profile::ALL {
        assert_eq!(format!(" {profile}\n").to_uppercase().parse(), Ok(profile));
        assert!(profiles.contains(profile.name()));
    }
    for &context in Context::ALL {
        assert_eq!(context.to_string().to_uppercase().parse(), Ok(context));
    }
}

#[test]
fn a_window_is_from_1_to_8192_bytes() {
    assert_eq!("8192".parse::<Window>().map(|window| window.to_string()).as_deref(), Ok("8192"));
    assert_eq!("1".parse().map(Window::get), Ok(1));
    for text in ["0", "8193", "-1", "", "1k"] {
        assert_eq!(
            text.parse::<Window>().unwrap_err().to_string(),
            "a window is a number of bytes from 1 to 8192"
        );
    }
}

#[test]
fn a_prefix_waits_only_for_what_fits_its_window() {
    let starts_with =
        |bytes, window| Prefix::partial(bytes).within(Window::new(window).unwrap()).starts_with(b"GIF");
    assert_eq!(starts_with(b"G", 3), Err(NeedMore));
    assert_eq!(starts_with(b"G", 2), Ok(false));
    assert_eq!(starts_with(b"GIF", 4), Ok(true));
    assert_eq!(NeedMore.to_string(), "more bytes are needed");
}
