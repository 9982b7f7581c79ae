"""What proofs/coq proves, for the reports. docs/proofs.md has the details."""

SCOPE = (
    "every built-in theorem from the definitions, for finitely supported measures, and the inequalities that bound a "
    "minimizer's error. With a free intercept, or a loss that is not Lipschitz, they assume that the problems at hand "
    "have minimizers among the finite kernel expansions. Coq proves no theorem of your own, not that a named kernel is "
    "positive semidefinite, the constants of no loss but Huber's, and nothing about the Python code."
)
