"""Proposes minimizers, which `verify.trusted.certificate` then checks."""
