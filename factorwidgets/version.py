"""The package's version, where the report and the build can both read it."""

__version__ = "0.1.0"
