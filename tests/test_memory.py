"""The memory that is left is the least that any limit leaves."""

import subprocess
import sys

import pytest

from factorwidgets import memory

V1 = "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"
V2 = "memory.max", "memory.current", "inactive_file"


@pytest.mark.parametrize(
    ("own", "groups", "left"),
    [
        ("0::/a/b", {"a/b": (V2, 900, 300, 50), "a": (V2, "max", 400, 50)}, 650),
        ("0::/a/b", {"a/b": (V2, "max", 300, 0), "a": (V2, 500, 400, 0)}, 100),
        ("5:cpu:/\n4:memory:/docker/x\n0::/", {"memory": (V1, 800, 100, 20)}, 720),
        ("0::/", {"": (V2, 100, 300, 0)}, 0),
        ("0::/", {"": (V2, "max", 300, 0)}, 5_000),
        (None, {}, 5_000),
    ],
)
def test_control_groups(tmp_path, monkeypatch, own, groups, left):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 5_000}))
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    if own:
        (tmp_path / "own").write_text(own)
    for name, (files, limit, usage, cached) in groups.items():
        (folder := tmp_path / name).mkdir(parents=True, exist_ok=True)
        (folder / files[0]).write_text(f"{limit}\n")
        (folder / files[1]).write_text(f"{usage}\n")
        (folder / "memory.stat").write_text(f"active_file 7\n{files[2]} {cached}\n")
    assert memory.free_memory() == left


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize(("limit", "used"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_a_job_past_the_limit_of_the_process_is_refused(limit, used):
    program = f"""
import resource, numpy, psutil, factorwidgets as fw
pca = fw.PCA(numpy.random.default_rng(0).normal(size=(50, 100)))
most = psutil.Process().memory_info().{used} + 300_000_000
resource.setrlimit(resource.{limit}, (most, most))
pca.bootstrap(100_000)
"""
    errors = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "InputError" in errors and "0.3 GB are free" in errors
