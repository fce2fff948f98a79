"""Runs the sections named, or all. The exit status is 1 if a target is missed."""

import argparse
import importlib
import sys

import seqgrain as sg

from .harness import MISSED

SECTIONS = (
    "aligning",
    "similar",
    "searching",
    "fitting",
    "files",
    "strands",
    "scaling",
    "accuracy",
    "confidence",
    "orientation",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("sections", nargs="*", metavar="|".join(SECTIONS))
print(f"seqgrain {sg.__version__}, {sg.simd_level()}")
for section in parser.parse_args().sections or SECTIONS:
    name, _, part = section.partition(".")
    print(f"\n## {section}\n")
    getattr(importlib.import_module(f"benchmarks.{name}"), part or "main")()
print(f"\nTargets missed: {'; '.join(MISSED) or 'none'}")
sys.exit(bool(MISSED))
