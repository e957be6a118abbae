"""What is particular to Triton's kernels: compiling them ahead, and knowing what they write."""
