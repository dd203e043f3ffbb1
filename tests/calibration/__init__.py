"""Seeded simulations of every p-value, region and verdict, on tables whose truth is known.

Each module named ``of_*.py`` declares its checks with ``@check``. The test suite runs a few trials
of each; ``python -m tests.calibration`` runs them all, and prints the table in docs/calibration.md.
"""
