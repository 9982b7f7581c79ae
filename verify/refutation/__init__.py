"""The search for a counterexample to a claim. It runs in float64, and reports only what is then certified."""
