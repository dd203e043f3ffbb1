"""From encoded columns and weights to axes: the one decomposition behind every method."""
