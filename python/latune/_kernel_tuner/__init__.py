"""Kernel Tuner's functions, over latune's."""
