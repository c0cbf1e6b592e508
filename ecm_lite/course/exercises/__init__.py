"""The exercises, one file a lesson, and their checker. Notebooks are filled in from these."""
