"""What every picture and explorer is built from: the look, the controls and the redrawing."""
