"""CoNLL-2012, and the shorter shapes that its scorer also takes."""
