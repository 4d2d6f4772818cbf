"""Running solvers on documents: in this process, in a local pool, or on Dask."""
