"""Real browsers before the guard: no script runs, and uploads still work."""
