"""What the checks and the benchmarks share. Every Python program is run from the root, with `-m`."""
