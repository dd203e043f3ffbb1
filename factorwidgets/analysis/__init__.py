"""What analyses share: options, refits and display; the factor pipeline; groups; conclusions."""
