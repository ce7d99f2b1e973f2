#!/usr/bin/env python3
"""Reads the library's machine code: architectures, vector accesses, atomics and local memory.

Register spills are errors of the build itself, under LANEWISE_WERROR.
"""

import re
import subprocess
import sys
from collections.abc import Iterator

ARCHITECTURES = {"sm_75", "sm_80", "sm_90"}
LARGEST_STACK = 32  # bytes, which CUDA's sinf and cosf take to reduce a huge argument


def dump(option: str, library: str) -> str:
    return subprocess.check_output(["cuobjdump", option, library], text=True)


def faults(library: str) -> Iterator[str]:
    if "sm_90.ptx" not in dump("--list-ptx", library):
        yield "no PTX for later chips"
    usage = re.findall(r"Function (\S+):\s+REG:\d+ STACK:(\d+)", dump("-res-usage", library))
    yield from (
        f"{name}: {size} bytes of stack" for name, size in usage if int(size) > LARGEST_STACK
    )

    _, *parts = re.split(r"code for (sm_\d+)", dump("-sass", library))
    code = dict(zip(parts[::2], parts[1::2], strict=True))
    if set(code) != ARCHITECTURES:
        yield f"code for {sorted(code)}, not {sorted(ARCHITECTURES)}"
    checked = 0
    for architecture, text in code.items():
        for kernel in text.split("Function : ")[1:]:
            checked += 1
            name = f"{architecture} {kernel.split()[0]}"
            for access in ("LDG", "STG"):
                if "empty_batch" not in name and not re.search(rf"\b{access}\.E\S*\.128", kernel):
                    yield f"{name}: no 128-bit {access}"
            for atomic in set(re.findall(r"\s((?:ATOM[GS]?|REDG?)\.\S+)", kernel)):
                if ".INC" not in atomic:
                    yield f"{name}: {atomic} is not the counter of finished blocks"
    if checked == 0 or checked != len(usage):
        yield f"code for {checked} kernels, and resources for {len(usage)}"
    print(f"Read {checked} kernels")


if __name__ == "__main__":
    sys.exit("\n".join(faults(sys.argv[1])) or None)
