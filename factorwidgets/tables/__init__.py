"""From a frame to typed, checked, encoded columns and weighted rows."""
