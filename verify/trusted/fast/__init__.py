"""Gaussian Gram products in exact limb arithmetic. docs/error-bounds.md proves the bounds; `verify check` uses none."""
