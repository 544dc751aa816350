"""Checks of the built program from outside. docs/testing.md says what checks what."""
