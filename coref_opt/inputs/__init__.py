"""Telling apart the files that a user names, and handing each to its reader."""
