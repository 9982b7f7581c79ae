"""One family of theorems to a file, each as `THEOREMS`."""
