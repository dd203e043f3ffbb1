"""Time a call in R, if ``Rscript`` is on PATH. Reading and writing the table are not timed."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

SCRIPT = """
suppressMessages(library(FactoMineR))
data <- read.csv("data.csv", stringsAsFactors = TRUE, na.strings = "")
{setup}
times <- c()
while (length(times) < 20 && sum(times) < 3) {{
  start <- Sys.time()
  result <- {call}
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}}
write.csv(result, "result.csv", row.names = FALSE)
cat(min(times))
"""


def available():
    check = ["Rscript", "-e", "library(FactoMineR)"]
    return shutil.which("Rscript") and not subprocess.run(check, capture_output=True).returncode


def timed(data, call, setup="", timeout=None):
    """The best time, and the call's result as a frame."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data.to_csv(folder / "data.csv", index=False)
        (folder / "run.R").write_text(SCRIPT.format(call=call, setup=setup))
        options = {"cwd": folder, "check": True, "stdout": subprocess.PIPE, "timeout": timeout}
        printed = subprocess.run(["Rscript", "run.R"], **options).stdout
        return float(printed.split()[-1]), pd.read_csv(folder / "result.csv")
