"""Predictions of every problem near a given one. docs/audit-proof.md derives each bound."""
