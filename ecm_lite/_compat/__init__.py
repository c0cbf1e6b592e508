"""All that only earlier releases need: upgrades of their pickles, and their retired exercises."""
