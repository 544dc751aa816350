"""Checks of the built program from outside. docs/contributing/testing.md says what checks what."""
