"""Documents as JSON objects: the jsonlines of e2e-coref, and the layouts of other systems and corpora."""
