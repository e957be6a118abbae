"""Synthetic captures of the kernels in synthetic_kernels.c, as advise/capture/journal.h describes them."""

import hashlib
import json
import mmap
import os
import struct
import subprocess

from support import ROOT

COUNT, FACTOR, BLOCK = 4096, 3.0, 32
BASE, SPACING, PIECE_BYTES = 0x7F12_0000_0000, 1 << 20, mmap.PAGESIZE
VALUES = [1 + i % 97 / 8 for i in range(COUNT)]


def floats(values):
    return struct.pack(f"{len(values)}f", *values)


def shape(block=BLOCK, threads=COUNT):
    return {"grid": [threads // block, 1, 1], "block": [block, 1, 1], "shared_bytes": 0}


class Recording:
    """Collects files and events in a directory, which `command` hands over as a program would."""

    def __init__(self, directory):
        self.directory = directory
        self.events = [{"event": "start"}, {"event": "end"}]
        directory.mkdir()

    def time(self, symbol, milliseconds, launches=10, **members):
        times = {"launches": launches, "nanoseconds": int(milliseconds * 1e6)}
        self.events.append({"event": "time", "kernel": symbol, **shape(), **times, **members})

    def pieces(self, content):
        names = []
        for at in range(0, len(content), PIECE_BYTES):
            piece = content[at : at + PIECE_BYTES]
            names.append(hashlib.sha256(piece).hexdigest())
            (self.directory / names[-1]).write_bytes(piece)
        return names

    def region(self, index, before, after=b"", **members):
        """`after` is what the launch leaves at the region's start."""
        sides = {"before": self.pieces(before), "after": self.pieces(after + before[len(after) :])}
        return {"base": BASE + index * SPACING, "bytes": len(before), **sides, **members}

    def capture(
        self,
        name,
        before=None,
        after=None,
        values=None,
        calls=0,
        apart=False,
        mangled=True,
        count=COUNT,
        options=(),
        **members,
    ):
        """Adds a kernel with ten launches, and gives its capture's event."""
        symbol = f"_Z{len(name)}{name}" + ("PfmPKf" if apart else "Pf5input")
        symbol = symbol if mangled else f"plain_{name}"
        flags = [f"-DKERNEL={name}", f"-Dentry={symbol}", *["-DAPART"] * apart, *options]
        source, code = ROOT / "tests/cli/synthetic_kernels.c", self.directory / f"{name}.code"
        subprocess.run(["cc", "-O1", "-shared", "-fPIC", *flags, source, "-o", code], check=True)
        after = floats([FACTOR * value for value in VALUES]) if after is None else after
        contents = [
            (before or bytes(4 * COUNT), after, {}),
            (values or floats(VALUES), b"", {"holds_addresses": bool(values)}),
            (floats([FACTOR]), b"", {"symbol": "_ZL6factor"}),
            *[(struct.pack("I", calls), struct.pack("I", calls + 1), {"symbol": "calls"})]
            * bool(calls),
        ]
        regions = [self.region(i, *sides, **more) for i, (*sides, more) in enumerate(contents)]
        (self.directory / f"{name}.marker").touch()
        count, pointer = struct.pack("Q", count).hex(), "ff" * 8
        second = {"parameter": 2, "at": 0} if apart else {"parameter": 1, "at": 8}
        event = {"event": "capture", "kernel": symbol, **shape(), "carveout": -1, "max_block": 1024}
        event |= {"code": code.name, "marker": f"{name}.marker", "regions": regions}
        event["parameters"] = [pointer, *([count, pointer] if apart else [count + pointer])]
        event["addresses"] = [{"parameter": 0, "at": 0, "region": 0}, {**second, "region": 1}]
        self.events.append(event | members)
        self.time(symbol, 8)
        return self.events[-2]

    def command(self, tail=""):
        lines = "".join(json.dumps(event) + "\n" for event in self.events)
        (self.directory / "journal").write_text(lines + tail)
        script = 'cp "$0"/* "$LATUNE_CAPTURE_DIRECTORY"'
        return ["sh", "-c", script, os.fspath(self.directory)]
