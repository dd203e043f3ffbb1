"""Interaction between three or more variables."""
