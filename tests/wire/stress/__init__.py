"""Crowds, back-pressure, an origin that dies, SIGTERM, and running out of descriptors."""
