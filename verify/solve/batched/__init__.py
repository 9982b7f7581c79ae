"""Many neighbouring problems at once, in float64, each from the solution of another."""
