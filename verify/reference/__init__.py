"""Reference files: a problem and its certified minimizer, in one file that can be checked alone."""
