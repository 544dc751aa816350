"""The faults that the program does not withstand yet. A case moves to cases/ with its fix."""
