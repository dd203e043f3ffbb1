"""How much more memory this process may take."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# By controller, which version 2 leaves unnamed: the files of the limit and the usage, and the line
# of memory.stat with the cached files that the kernel drops before it kills anything.
_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def free_memory() -> int:
    """In bytes: the least that the machine, the container and the process's limits leave."""
    return max(min([psutil.virtual_memory().available, *_left_by_groups(), *_left_by_limits()]), 0)


def _left_by_groups() -> Iterator[int]:
    """Under each control group that holds this process, for a parent's limit binds as well."""
    lines = []
    with suppress(OSError):
        lines = _OWN_GROUPS.read_text().splitlines()
    for _, controllers, path in (line.split(":", 2) for line in lines):
        for controller in _FILES.keys() & controllers.split(","):
            limit, usage, cached = _FILES[controller]
            own = PurePosixPath(path.lstrip("/"))
            for folder in (_GROUPS / controller / one for one in (own, *own.parents)):
                # A container sees its group at the root, and "max" means that there is no limit.
                with suppress(OSError, ValueError):
                    left = int((folder / limit).read_text()) - int((folder / usage).read_text())
                    yield left + _statistic(folder, cached)


def _statistic(folder: Path, name: str) -> int:
    with suppress(OSError):
        lines = (folder / "memory.stat").read_text().splitlines()
        return int(dict(line.split() for line in lines).get(name, 0))
    return 0


def _left_by_limits() -> Iterator[int]:
    """Under ``ulimit -v`` and ``ulimit -d``, which Linux enforces."""
    if sys.platform == "linux":
        import resource

        used = psutil.Process().memory_info()
        for kind, taken in ((resource.RLIMIT_AS, used.vms), (resource.RLIMIT_DATA, used.data)):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                yield limit - taken
