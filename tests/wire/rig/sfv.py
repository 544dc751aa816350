"""Recognises a Structured Field dictionary (RFC 9651 3.2)."""

import re

_KEY = r"[a-z*][a-z0-9_.*-]*"
_ANY_BARE_ITEM = "|".join(
    (
        r"-?[0-9]{1,12}\.[0-9]{1,3}",
        r"@?-?[0-9]{1,15}",
        r'"(?:[ !#-\[\]-~]|\\["\\])*"',
        r"[A-Za-z*][!#$%&'*+.^_`|~0-9A-Za-z:/-]*",
        r":[A-Za-z0-9+/]*={0,2}:",
        r"\?[01]",
        r'%"(?:[ !#$&-~]|%[0-9a-f]{2})*"',
    )
)
_BARE = f"(?:{_ANY_BARE_ITEM})"
_PARAMETERS = rf"(?:; *{_KEY}(?:={_BARE})?)*"
_ITEM = _BARE + _PARAMETERS
_INNER_LIST = rf"\( *(?:{_ITEM}(?: +{_ITEM})* *)?\){_PARAMETERS}"
_MEMBER = rf"{_KEY}(?:=(?:{_ITEM}|{_INNER_LIST})|{_PARAMETERS})"


def is_dictionary(value: str) -> bool:
    return bool(re.fullmatch(rf"{_MEMBER}(?:[ \t]*,[ \t]*{_MEMBER})*", value))
