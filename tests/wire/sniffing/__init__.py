"""What sniffgate's three modes do to a response, as docs/concepts.md and docs/guard.md promise.

- Only the first 512 bytes count, however they arrive.
- The wait of 1 s runs from the origin's head, and further bytes do not restart it.
- With no verdict, the guard may either defuse the response or pin it to an inert type with nosniff.
- `Sniff-Status` is checked for its syntax only.
"""
