"""A person in the loop: the pairs worth asking about, and the answers as constraints."""
