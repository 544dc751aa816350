"""Puts the proxy between real browsers and a careless store, and prints the README's browser figures.

Needs ffmpeg, nginx and the browsers; docs/contributing/testing.md names the packages.
"""

from collections import Counter

from tools import runner
from tools.browsers import BROWSERS
from tools.lab import LabError
from tools.origin import Origin

from . import attempts, cached, delegated, everyday, hostile, uses
from .stage import Stage

# Each part's check, and what it says of the cases that pass.
PARTS = {
    "hostile": (hostile.check, "hostile responses run no script"),
    "everyday": (everyday.check, "everyday uploads work"),
    "uses": (uses.check, "uses in pages work"),
    "attempts": (attempts.check, "further attempts run no script"),
    "delegated": (delegated.check, "files that nginx sends run no script, or are shown as pictures"),
    "cached": (cached.check, "copies in the browser's cache run no script"),
}


def main() -> list[bool]:
    parser = runner.arguments(__doc__, any_proxy=True)
    parser.add_argument("--browser", action="append", choices=BROWSERS, help="default: all")
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the cases whose name matches")
    parser.add_argument("--all", action="store_true", help="also count what the guard does not promise")
    args = parser.parse_args()
    command = runner.proxy_command(args)

    results: dict[str, list[bool]] = {part: [] for part in args.part or PARTS}
    for name in args.browser or BROWSERS:
        for part, passed in results.items():
            check, claim = PARTS[part]
            tally: Counter[bool] = Counter()
            with (
                Origin() as site,
                Origin() as store,
                runner.start_proxy(command, store.address) as proxy,
                BROWSERS[name]() as browser,
            ):
                for result in check(Stage(browser, site, store, f"http://{proxy.address}", args.only)):
                    if not (result.is_promised or args.all):
                        continue
                    if result.is_counted:
                        tally[result.problem is None] += 1
                    if result.problem:
                        mark = "FAIL" if result.is_counted else "not counted:"
                        print(f"{name}: {mark} {result.name}: {result.problem}", flush=True)
            print(f"{name} {browser.version}: {tally[True]} of {tally.total()} {claim}", flush=True)
            if not (tally or args.only):
                raise LabError(f"nothing could be measured in {name}")
            passed += tally.elements()

    print()
    for part, passed in results.items():
        print(f"{sum(passed):,} of {len(passed):,} {PARTS[part][1]}")
    return [each for passed in results.values() for each in passed]


runner.run(main)
