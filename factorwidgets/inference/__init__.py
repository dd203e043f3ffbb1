"""Tests that describe axes and sets of rows."""
