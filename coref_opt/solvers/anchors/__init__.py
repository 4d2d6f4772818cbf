"""Keeping `need_anchor` with solvers that know nothing of it: exactly, by cuts, or by mending their solution."""
