"""Judge warnings on held-out rows: the tasks, the measures, the peers and the grid."""
