"""Tables of pair scores that users bring, read into problems."""
