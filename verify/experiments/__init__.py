"""From files and suites to verdicts."""
