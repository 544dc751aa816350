"""Responses and uploads modelled on public bug reports, with model-labelled expectations."""
