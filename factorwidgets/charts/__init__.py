"""From results to panels of marks, and from panels to Altair charts."""
