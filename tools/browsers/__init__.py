"""Drivers for three real browsers, and recordings of what those did."""

from collections.abc import Callable

from .browser import Browser
from .chromium import Chromium
from .firefox import Firefox
from .webkit import WebKit

BROWSERS: dict[str, Callable[[], Browser]] = {"chromium": Chromium, "firefox": Firefox, "webkit": WebKit}
