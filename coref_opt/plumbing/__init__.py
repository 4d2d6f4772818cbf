"""What any program needs, done one way each: errors, text files, JSON Lines, plain tables, the garbage collector."""
