"""The solvers. `registry` names them; each takes a problem and a deadline and returns an `Outcome`."""
