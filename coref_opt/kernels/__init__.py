"""What `compiled` builds on: the source that goes into a kernel, its machine code, and where that is kept."""
