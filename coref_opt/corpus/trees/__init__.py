"""From part-of-speech tags and phrase structure to Universal Dependencies terms."""
