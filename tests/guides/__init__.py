"""Follows the manual's pages as a reader would. docs/contributing/testing.md says how to write one."""
