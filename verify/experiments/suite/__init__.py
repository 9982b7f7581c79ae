"""Suites: experiments and claims in a TOML file. docs/suites.md describes the keys."""

from verify.experiments.suite.experiment import Experiment, Series, Suite
from verify.experiments.suite.read import parse_suite, read_claims, read_suite
from verify.experiments.suite.write import write_suite

__all__ = ["Experiment", "Series", "Suite", "parse_suite", "read_claims", "read_suite", "write_suite"]
