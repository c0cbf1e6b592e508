"""The edge: check, encode, read and save what users bring. No stage imports it."""
