"""One loss to a file, each as `LOSS`."""
