"""The parts of a frozen release. Each has a `freeze(folder)`, which freeze_release.py calls."""
