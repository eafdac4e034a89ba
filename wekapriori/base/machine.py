"""How many cores and how much memory this process may use."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

_PROCESS_GROUPS, _GROUP_ROOT = "/proc/self/cgroup", "/sys/fs/cgroup"


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def memory() -> int:
    """The least of the machine's memory, the container's limit and the process's limit."""
    if sys.platform == "win32":
        import ctypes

        kilobytes = ctypes.c_ulonglong(4 * 2**20)
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value * 1024

    import resource

    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    sizes.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    for path in _group_limit_files():
        with suppress(OSError, ValueError), open(path, "rb") as limit:
            sizes.append(int(limit.read()))
    return min(size for size in sizes if size > 0)


def _group_limit_files() -> Iterator[str]:
    """The limit of this process's control group and of each around it, in both versions' forms."""
    groups = ["/"]
    with suppress(OSError), open(_PROCESS_GROUPS, errors="surrogateescape") as lines:
        entries = (line.rstrip("\n").split(":", 2) for line in lines)
        groups += [path for _, kinds, path in entries if not kinds or "memory" in kinds.split(",")]
    for steps in (group.rstrip("/").split("/") for group in groups):
        for depth in range(len(steps)):
            group = "/".join(steps[: depth + 1])
            yield f"{_GROUP_ROOT}{group}/memory.max"
            yield f"{_GROUP_ROOT}/memory{group}/memory.limit_in_bytes"
