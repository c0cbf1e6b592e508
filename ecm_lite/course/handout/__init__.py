"""Hand the lessons out, and keep saved copies readable."""
