"""The pages that users read, and their code blocks."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from tools.lab import ROOT

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("crates/*/README.md")])

SAVE_AS = re.compile(r"\b[Ss]ave\b[^.]*\bas\s+`([^`]+)`[^`]*$")


@dataclass
class Block:
    line: int
    language: str
    text: str
    file_name: str | None
    """Where the paragraph before the block tells the reader to save it."""


@dataclass
class Command:
    text: str
    output: list[str]

    def is_satisfied_by(self, status: int, printed: str) -> bool:
        """`...` stands for any text, and alone on a line for any lines."""
        if not self.output:
            return status == 0  # The page shows no output, so any will do.
        pattern = "".join(
            r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
            for line in self.output
        )
        return re.fullmatch(pattern, printed.rstrip("\n") + "\n") is not None


def blocks(page: Path) -> list[Block]:
    tokens = [token for token in MarkdownIt().parse(page.read_text()) if token.content]
    found = []
    for before, token in pairwise(tokens):
        if token.type in ("fence", "code_block") and token.map:
            saved = SAVE_AS.search(before.content) if before.type == "inline" else None
            found.append(Block(token.map[0] + 1, token.info, token.content, saved[1] if saved else None))
    return found


def commands(session: str) -> list[Command]:
    """Each `$ command` of a console block, with its continuation lines, and the output that follows it."""
    found: list[Command] = []
    for line in session.splitlines():
        if line.startswith("$ "):
            found.append(Command(line.removeprefix("$ "), []))
        elif found[-1].text.endswith("\\"):
            found[-1].text += f"\n{line}"
        else:
            found[-1].output.append(line)
    return found
