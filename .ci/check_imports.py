#!/usr/bin/env python3
"""Fails if Rust modules import each other, directly, in a longer circle, or from folder to folder.

usage: check_imports.py SRC_DIRECTORY...

A module and those inside it may use each other. Any other import counts between the two siblings that hold
its ends: `a::x` using `b::y` is `a` using `b`. A re-exported name counts for the module that it comes from.
Unit tests do not count.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

# The segments of a path. A module's starts at the crate's root, which is the empty one.
RustPath = tuple[str, ...]

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | \bb?r(\#*)".*?"\1 | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])'""", re.S | re.X
)
INLINE_TESTS = re.compile(r"^#\[cfg\(test\)\]\s*mod \w+ \{.*?^\}", re.S | re.M)
USE = re.compile(r"\buse\s+([^;<]+);")
DEFINITION = re.compile(r"\b(?:struct|enum|trait|type|fn|const|static|macro_rules!)\s+(?!fn\b)(\w+)")
PATH_IN_CODE = re.compile(r"\b\w+(?:::\w+)+")


@dataclass
class Module:
    file: Path
    # The code without its `use` declarations.
    code: str
    # What each `use` brings in, by its name here.
    imports: dict[str, RustPath] = field(default_factory=dict)
    # Every path in a `use`. Several can have one name: `_`, `*`, or imports inside functions.
    used: list[RustPath] = field(default_factory=list)

    def globs(self) -> list[RustPath]:
        return [path[:-1] for path in self.used if path[-1] == "*"]


def expand_use(tree: str) -> Iterator[tuple[str, RustPath]]:
    """`a::{self, b as c}` gives `a` for the path `a`, and `c` for `a::b`."""
    prefixes: list[RustPath] = [()]
    for item, delimiter in re.findall(r"([^{},]*)([{},])", tree + ","):
        written, _, alias = " ".join(item.split()).partition(" as ")
        path = prefixes[-1] + tuple(re.findall(r"\w+|\*", written))
        if delimiter == "{":
            prefixes.append(path)
        elif written:
            path = path[:-1] if path[-1] == "self" else path
            yield alias or path[-1], path
        if delimiter == "}":
            prefixes.pop()


def read_crate(source: Path) -> dict[RustPath, Module]:
    modules = {}
    for file in sorted(source.rglob("*.rs")):
        name = file.relative_to(source).with_suffix("").parts
        if "tests" in name:
            continue
        if name[-1] == "mod" or name in [("lib",), ("main",)]:
            name = name[:-1]
        code = INLINE_TESTS.sub("", COMMENT_OR_LITERAL.sub(" ", file.read_text(encoding="utf-8")))
        module = modules[name] = Module(file, USE.sub("", code))
        for tree in USE.findall(code):
            for alias, path in expand_use(tree):
                module.imports[alias] = path
                module.used.append(path)
    return modules


def home(modules: dict[RustPath, Module], start: RustPath, path: RustPath, hops: int = 8) -> RustPath | None:
    """The module that defines what `path` names in the module `start`, if that is in this crate."""
    at = start
    for index, segment in enumerate(path):
        if segment == "crate":
            at = ()
        elif segment == "super":
            at = at[:-1]
        elif (*at, segment) in modules:
            at = (*at, segment)
        elif segment != "self":
            module = modules[at]
            if segment == "*" or segment in DEFINITION.findall(module.code):
                return at
            rest = path[index + 1 :]
            if segment in module.imports:
                sources = [module.imports[segment] + rest]
            else:
                sources = [(*glob, segment, *rest) for glob in module.globs()]
            found = (home(modules, at, source, hops - 1) for source in sources if hops > 0)
            # A name that is found nowhere comes from another crate, or a macro defined it here.
            is_foreign = index == 0 or segment in module.imports
            return next((each for each in found if each is not None), None if is_foreign else at)
    return at


def find_circle(source: Path) -> list[str]:
    """One line for each import of some circle in the crate. None if there is no circle."""
    modules = read_crate(source)
    graph: dict[RustPath, dict[RustPath, str]] = {}
    for name, module in modules.items():
        paths = module.used + [tuple(path.split("::")) for path in PATH_IN_CODE.findall(module.code)]
        if module.globs():
            # Any bare name may have come through `*`.
            words = set(re.findall(r"(?<![.:\w])\w+", module.code))
            offered = {word for other in modules.values() for word in other.imports}
            paths += [(word,) for word in sorted(words & offered)]
        for path in paths:
            target = home(modules, name, path) or ()
            for depth, (ours, theirs) in enumerate(zip(name, target, strict=False), 1):
                if ours != theirs:
                    evidence = f"{module.file} uses {'::'.join(path)}"
                    graph.setdefault(name[:depth], {}).setdefault(target[:depth], evidence)
                    break
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        circle = reversed(error.args[1])
        return [f"{'::'.join(a)} -> {'::'.join(b)}: {graph[a][b]}" for a, b in pairwise(circle)]
    return []


def main(sources: list[Path]) -> int:
    if not sources or not all(any(source.glob("*.rs")) for source in sources):
        sys.exit(__doc__)
    circles = [circle for circle in map(find_circle, sources) if circle]
    for circle in circles:
        print("These modules import each other:", *circle, sep="\n  ")
    return 1 if circles else 0


if __name__ == "__main__":
    sys.exit(main([Path(argument) for argument in sys.argv[1:]]))
