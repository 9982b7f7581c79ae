"""Derived stability bounds and certified minimizers for kernel methods."""
