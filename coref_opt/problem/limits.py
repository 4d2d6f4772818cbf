"""The largest problem that is accepted. Readers check against this before they build one."""

MAX_MENTIONS = 10_000_000
