"""Slow and failing peers: one program for each case, which ends by calling `finish`."""
