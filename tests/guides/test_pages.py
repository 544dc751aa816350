"""Every code block that users read is run, here or by the test that is named for it."""

import os
import re
from pathlib import Path

import pytest

from tools.lab import ROOT

from .pages import PAGES, Block, Command, blocks
from .reader import Reader

PROGRAM = Path(os.environ.get("SNIFFGATE", ROOT / "target/debug/sniffgate")).resolve()

NOT_FOR_A_SESSION = {
    "cargo install --locked --path crates/sniffgate": "a release build takes minutes",
    "cargo test --workspace": ".ci/run begins with it",
    "sniffgate demo": "tests/demo.rs runs it",
    "tools/edge/build": ".ci/run runs it, through tests/edge/build",
}
"""The only commands that an `sh` block may hold, and why."""

BENCHMARKS = ROOT / "docs/performance.md"
"""Its commands measure speed, which no test does."""


def name(page: Path) -> str:
    return str(page.relative_to(ROOT))


def is_in_doctests(page: Path) -> bool:
    return any(
        (library.parent / included).resolve() == page
        for library in ROOT.glob("crates/*/src/lib.rs")
        for included in re.findall(r'doc = include_str!\("(.*?)"\)', library.read_text())
    )


def is_run(page: Path, block: Block, later: list[Block]) -> bool:
    if block.file_name:
        return any(other.language == "console" for other in later)
    match block.language:
        case "console":
            return True
        case "toml":  # tests/manual.rs has the program load it.
            return True
        case "rust":
            return is_in_doctests(page)
        case "sh":
            lines = [line.partition("#")[0].strip() for line in block.text.splitlines()]
            return page == BENCHMARKS or all(line in NOT_FOR_A_SESSION for line in lines)
    return False


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_no_block_goes_untested(page):
    found = blocks(page)
    untested = [block.line for at, block in enumerate(found) if not is_run(page, block, found[at + 1 :])]
    assert not untested, f"nothing runs the blocks at these lines of {name(page)}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(block.language == "console" for block in blocks(page))], ids=name
)
def test_a_reader_sees_what_the_page_shows(page, tmp_path):
    reader = Reader(tmp_path, PROGRAM)
    try:
        for block in blocks(page):
            reader.follow(block)
    finally:
        reader.leave()


@pytest.mark.parametrize(
    ("shown", "status", "printed", "is_satisfied"),
    [
        ([], 0, "anything\n", True),
        ([], 1, "", False),
        (["a.c"], 1, "a.c\n", True),
        (["a.c"], 0, "abc\n", False),
        (["a"], 0, "a\nb\n", False),
        (["a...d"], 0, "abcd\n", True),
        (["a...d"], 0, "a\nd\n", False),
        (["...", "b", "..."], 0, "a\nb\n", True),
        (["...", "b", "..."], 0, "ab\n", False),
    ],
)
def test_output_must_match_but_for_what_is_left_out(shown, status, printed, is_satisfied):
    assert Command("", shown).is_satisfied_by(status, printed) == is_satisfied
