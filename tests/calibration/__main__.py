"""Run the checks in full: ``python -m tests.calibration [words in their names]``."""

import sys

from .checks import LIMITS, every_check

missed = 0
print("| result | design | measure | rate | tables |\n| --- | --- | --- | --: | --: |")
for one in every_check():
    if all(word in one.name for word in sys.argv[1:]):
        rate, (low, high) = one.outcomes(one.runs).mean(), LIMITS[one.measure]
        missed += (outside := not low <= rate <= high)
        figure = f"{rate:.1%}" + " **missed**" * outside
        cells = [one.result, one.design, one.measure, figure, f"{one.runs:,}"]
        print(f"| {' | '.join(cells)} |", flush=True)
sys.exit(1 if missed else 0)
