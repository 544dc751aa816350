"""Small real files, which this project made. Every picture is plain red, so that a screenshot shows it."""

from .lab import ROOT

ENGINE = ROOT / "crates/sniffgate-engine/tests/samples"
# Pages with a script, and the few files that browsers were recorded with and that the engine does not have.
RECORDED = ROOT / "tools/browsers/samples"


def sample(name: str) -> bytes:
    return ((RECORDED if (RECORDED / name).exists() else ENGINE) / name).read_bytes()
