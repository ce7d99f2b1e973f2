"""Compiler flags, and the library of one ISA's kernels."""

load("@rules_cc//cc:defs.bzl", "cc_library")

# Optimised in every mode: the kernels rely on inlining and constant folding.
COPTS = [
    "-std=gnu11",
    "-O2",
    "-fvisibility=hidden",
    "-fno-fast-math",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-tree-slp-vectorize",
]

_VECTORIZE = ["-ftree-vectorize", "-fno-tree-slp-vectorize", "-fno-trapping-math"] + select({
    Label("//bazel:gcc"): [
        "-fschedule-insns",
        "-fsched-pressure",
        "-fno-sched-interblock",
        "-fno-tree-scev-cprop",
        "-fno-thread-jumps",
        "-falign-jumps=1",
    ],
    "//conditions:default": [],
})

def isa_library(name, copts = [], extends = None):
    """Builds src/targets/NAME.c, unless --define=lanewise_skip_NAME=true, or so for `extends`."""
    skips = []
    if name != "scalar":
        copts = copts + _VECTORIZE
        native.config_setting(name = "skip_" + name, define_values = {"lanewise_skip_" + name: "true"})
        skips = [":skip_" + isa for isa in [name, extends] if isa]

    def if_built(built, skipped):
        return select({skip: skipped for skip in skips} | {"//conditions:default": built})

    cc_library(
        name = name,
        srcs = if_built(["src/targets/%s.c" % name], []),
        copts = COPTS + ["-fno-asynchronous-unwind-tables"] + copts,
        defines = if_built(["LW_BUILDS_%s=1" % name], ["LW_BUILDS_%s=0" % name]),
        linkstatic = True,
        tags = ["manual"],  # built only for the processors that have it
        deps = [":private_headers"],
    )
