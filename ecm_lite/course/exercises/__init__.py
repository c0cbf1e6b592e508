"""The exercises, one file a lesson. The notebooks' stubs and solutions are made from these."""
