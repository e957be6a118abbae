"""Private copies of all that a call reaches, for its trials to run on."""
