"""Labelled results, and the declarations by which an analysis offers them."""
