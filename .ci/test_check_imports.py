"""The import check finds each kind of circle, and nothing else."""

import tempfile
import unittest
from pathlib import Path

from check_imports import find_circle

CIRCLES = {
    "two files": {"a": "use crate::b::B;", "b": "use super::{a::{self, A as _}};"},
    "three files": {"a": "use crate::b;", "b": "use crate::c;", "c": "use crate::a;"},
    "a path in code": {"a": "fn f() { crate::b::g('\"') }", "b": "fn g() { super::a::f() }"},
    "folders": {
        "a/mod": "",
        "a/x": "use crate::b::x;",
        "a/y": "",
        "b/mod": "",
        "b/x": "",
        "b/y": "use crate::a::y;",
    },
    "a re-export": {"lib": "pub use self::{a::A, b::B as C};", "a": "use crate::C;", "b": "use super::A;"},
    "a glob re-export": {"lib": "pub use a::*;", "a": "use crate::b; struct A;", "b": "use crate::A;"},
    "a glob import": {"lib": "use a::A;", "a": "use crate::b;", "b": "use super::*; fn f(_: A) {}"},
}

ALLOWED = {
    "one way": {"a": "use crate::{b, c};", "b": "use crate::c;", "c": ""},
    "parent and child": {"a/mod": "use self::x::X; struct A;", "a/x": "use super::A;"},
    "comments and strings": {"a": "use crate::b;", "b": '/// [`crate::a`]\nconst S: &str = "crate::a";'},
    "unit tests": {"a": "use crate::b;", "b": "#[cfg(test)]\nmod tests {\n    use crate::a;\n}"},
    "another crate's name": {"http": "use crate::b;", "b": "use http::Method;"},
}


def circle_in(files: dict[str, str]) -> list[str]:
    with tempfile.TemporaryDirectory() as directory:
        for name, code in {"lib": "", **files}.items():
            file = Path(directory, name + ".rs")
            file.parent.mkdir(exist_ok=True)
            file.write_text(code)
        return find_circle(Path(directory))


class ImportCheck(unittest.TestCase):
    def test_circles_are_found(self) -> None:
        for name, files in CIRCLES.items():
            with self.subTest(name):
                self.assertEqual(len(circle_in(files)), 3 if name == "three files" else 2)

    def test_other_imports_are_allowed(self) -> None:
        for name, files in ALLOWED.items():
            with self.subTest(name):
                self.assertEqual(circle_in(files), [])
