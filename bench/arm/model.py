"""Models cycles per element on Arm cores. scripts/model-arm builds what it needs and runs it.

qemu lists every instruction that one run executes, and llvm-mca schedules that list on each core.
"""

import argparse
import collections
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Architecture:
    triple: str
    qemu: str
    cores: tuple[str, ...]
    spill: str  # an instruction that stores a vector on the stack


ARCHITECTURES = {
    "aarch64": Architecture(
        "aarch64",
        "qemu-aarch64",
        ("cortex-a55", "cortex-a76", "neoverse-n1", "neoverse-v2"),
        r"st\w+\s+q\d.*\[sp",
    ),
    "armv7": Architecture("armv7a", "qemu-arm", ("cortex-a57",), r"vst\S+\s+(sp,|\{?d\d.*\[sp)"),
}


def output(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def disassemble(program: str) -> tuple[dict[int, str], int]:
    """Returns each instruction in a form that llvm-mca reads, and the address of trace_mark."""
    listing = output("llvm-objdump-19", "-d", "--no-show-raw-insn", program)
    instructions = {}
    for address, text in re.findall(r"^ *([0-9a-f]+):\s+(.*)", listing, re.MULTILINE):
        text = re.sub(r"0x[0-9a-f]+ <.*", "target", text)
        text = text.replace(", pc}", ", lr}")
        # As branches, since llvm-mca charges 100 cycles for a call whose body is listed anyway.
        instructions[int(address, 16)] = re.sub(r"^(bl[rx]?|ret|bx)\b.*", "b target", text)
    (mark,) = re.findall(r"^([0-9a-f]+) <trace_mark>:", listing, re.MULTILINE)
    return instructions, int(mark, 16)


def trace(qemu: str, program: str, case: str, mark: int) -> tuple[list[int], int]:
    """Returns the addresses that a run of the case executes, and its number of elements."""
    log = Path(program + ".trace")
    elements = output(qemu, "-singlestep", "-d", "exec,nochain", "-D", str(log), program, case)
    addresses = [int(pc, 16) for pc in re.findall(r"\[\w+/(\w+)/", log.read_text())]
    start = addresses.index(mark) + 1
    return addresses[start : addresses.index(mark, start)], int(elements)


def cycles(triple: str, core: str, run: list[str]) -> int:
    options = ["-mattr=+neon", "-iterations=1", "-all-views=false", "-summary-view"]
    source = "\n".join(["target:", *run, ""])
    report = output("llvm-mca-19", f"-mtriple={triple}", f"-mcpu={core}", *options, text=source)
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architecture", choices=ARCHITECTURES)
    parser.add_argument("program")
    parser.add_argument("cases", nargs="*", help="by default, those of cases.txt")
    parser.add_argument("--loops", action="store_true", help="print the inner loops too")
    arguments = parser.parse_intermixed_args()
    architecture = ARCHITECTURES[arguments.architecture]
    listed = Path(__file__).with_name("cases.txt").read_text().splitlines()
    instructions, mark = disassemble(arguments.program)

    print("| Case | Instructions | Spills |", " | ".join(architecture.cores), "|")
    print("| --- |" + " ---: |" * (2 + len(architecture.cores)))
    for case in arguments.cases or [line for line in listed if not line.startswith("#")]:
        addresses, elements = trace(architecture.qemu, arguments.program, case, mark)
        run = [instructions[address] for address in addresses]
        counts = [len(run), sum(bool(re.match(architecture.spill, text)) for text in run)]
        counts += [cycles(architecture.triple, core, run) for core in architecture.cores]
        print(f"| `{case}` |", " | ".join(f"{n / elements:.2f}" for n in counts), "|", flush=True)
        if arguments.loops:
            visits = collections.Counter(addresses)
            most = max(visits.values())
            for address, count in sorted(visits.items()):
                if 4 * count >= most:
                    print(f"{count:8} {instructions[address]}")


if __name__ == "__main__":
    main()
