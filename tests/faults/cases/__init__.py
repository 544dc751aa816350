"""The faults that the program withstands."""
