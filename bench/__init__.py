"""What the program costs, beside its peers. docs/performance.md has the figures."""
