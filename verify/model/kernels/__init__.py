"""One family of kernels to a file. Each subclass of `NamedKernel` that has a `name` is found here."""
