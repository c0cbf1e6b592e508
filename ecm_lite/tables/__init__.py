"""Read a user's spreadsheet, and write results that a spreadsheet opens safely."""
