"""Tuning any callable, such as a Triton kernel."""
