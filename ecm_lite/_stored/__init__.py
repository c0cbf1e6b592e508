"""Migrations of what users stored with earlier releases. Loaded only when such data is opened."""
