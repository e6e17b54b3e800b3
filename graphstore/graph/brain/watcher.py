"""Which files were touched, from the kernel, so that an unchanged brain needs no scan.

Linux queues an inotify event inside the system call that makes the change. Draining the queue without a
background thread therefore sees every edit that has finished. Where that does not hold, nothing is watched.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

# Network and shared-folder file systems send no event for an edit made on another machine.
_LOCAL_FILE_SYSTEMS = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"}


class Watcher:
    def __init__(self) -> None:
        self._queue: Any = None
        self._prefixes: dict[int, str] = {}
        self._process = os.getpid()
        if sys.platform == "linux":
            with suppress(OSError, ImportError):
                from inotify_simple import INotify, flags  # type: ignore[import-untyped, unused-ignore]

                self._local_devices = _local_devices()
                self._edits = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
                self._edits |= flags.MOVED_FROM | flags.MOVED_TO
                self._queue = INotify(nonblocking=True)

    def add(self, folder: Path, prefix: str) -> None:
        """Watch the files directly in a folder, and report them under this prefix."""
        if self._queue is None:
            return
        try:
            if folder.stat().st_dev in self._local_devices:
                self._prefixes[self._queue.add_watch(folder, self._edits)] = prefix
                return
        except OSError:
            pass
        self.close()

    def drain(self) -> set[str] | None:
        """The paths touched since the last call, or None if only a scan can tell."""
        # A forked child shares the queue, and would take its parent's events.
        if self._queue is None or os.getpid() != self._process:
            return None
        from inotify_simple import flags

        touched = set()
        while events := self._queue.read(timeout=0):
            for event in events:
                if event.mask & (flags.ISDIR | flags.Q_OVERFLOW | flags.IGNORED | flags.UNMOUNT):
                    return None
                touched.add(self._prefixes[event.wd] + event.name)
        return touched

    def close(self) -> None:
        if self._queue is not None:
            self._queue.close()
        self._queue = None


def _local_devices() -> set[int]:
    devices = set()
    for mount in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
        if mount.partition(" - ")[2].split()[0] in _LOCAL_FILE_SYSTEMS:
            devices.add(os.makedev(*map(int, mount.split()[2].split(":"))))
    return devices
