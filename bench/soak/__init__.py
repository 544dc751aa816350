"""Mixed traffic for a long time. `bench.upgrades` borrows its origin and its clients."""
