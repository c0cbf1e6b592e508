"""Explorers with no kernel, for the site and the slides: record frames, and play them back."""
