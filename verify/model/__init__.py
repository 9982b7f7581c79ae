"""What a problem is: losses, kernels, measures and claims. These definitions are trusted."""
