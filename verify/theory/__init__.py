"""The symbolic half: SymPy proposes each bound and each constant of a loss, and z3 checks it."""
