"""Kernel Tuner's package of this name."""
