"""One kernel to a file, each as `KERNEL`."""
