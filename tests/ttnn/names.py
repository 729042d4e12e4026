"""names.py OUR_FOLDER: compares the global names of the wheel's print headers with those of their replacements.

It prints each name that only one side has. The headers are preprocessed alone: whatever else they include is empty.
"""

import importlib.util
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HEADERS = ["dprint.h", "device_print.h", "dprint_tile.h", "dprint_pages.h"]
RISCS = [
    ["-DCOMPILE_FOR_BRISC"],
    ["-DCOMPILE_FOR_TRISC=0", "-DUCK_CHLKC_UNPACK"],
    ["-DCOMPILE_FOR_TRISC=2", "-DUCK_CHLKC_PACK"],
]
# tt-metal's own transport, which no kernel can use without its server.
THEIR_TRANSPORT = re.compile(r"device_print_detail|__device_print_|DEVICE_PRINT_STRINGS_|OldStyleDevicePrint")
OUR_PREFIX = re.compile(r"dprint_|DPRINT_|__fw_export_dprint_")
# Namespaces that tt-metal opens elsewhere, and macros of its own that the overlay defines again or ahead of their time.
# The last is a symbol of its linker scripts.
ALREADY_THEIRS = {"ckernel", "WAYPOINT", "DEVICE_PRINT_FORCE_NOINLINE", "__ldm_data_start"}
# One set of headers serves every release, so it has names that ttnn 0.75 does not have yet.
FROM_LATER_RELEASES = {"dp_type_name_t"}


def preprocess(source, flags, stubs):
    while True:
        command = ["g++", "-E", "-dD", "-nostdinc", "-xc++", "-std=c++17", *flags, f"-I{stubs}", "-"]
        result = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
        missing = re.search(r"fatal error: (\S+): No such file", result.stderr)
        if not missing:
            assert result.returncode == 0, result.stderr
            return result.stdout[result.stdout.rindex('"<command-line>"') :]
        (stubs / missing[1]).parent.mkdir(parents=True, exist_ok=True)
        (stubs / missing[1]).touch()


def without_nested(text, brackets):
    """Leaves a mark for each outermost pair of these brackets."""
    pair = re.compile(rf"\{brackets[0]}[^\{brackets[0]}\{brackets[1]}]*\{brackets[1]}")
    count = 1
    while count:
        text, count = pair.subn({"(": "@", "{": "$;", "<": " "}[brackets[0]], text)
    return text


def global_names(text):
    macros = set()
    for directive, name in re.findall(r"^#(define|undef) (\w+)", text, re.MULTILINE):
        (macros.add if directive == "define" else macros.discard)(name)
    code = re.sub(r"^#.*|\"(\\.|[^\"\\\n])*\"|'(\\.|[^'\\\n])+'|\[\[.*?\]\]", "", text, flags=re.MULTILINE)
    enumerators = re.findall(r"^enum (?!class)[^{;]*\{([^}]*)\}", code, re.MULTILINE)
    names = {name for body in enumerators for name in re.findall(r"(?:^|,)\s*(\w+)", body)}
    code = without_nested(without_nested(code, "()"), "{}").replace("__attribute__@", "")
    for declaration in without_nested(code.replace("operator<<", "operator"), "<>").split(";"):
        name = re.search(r"(\w+)\s*[@=\[]|\b(?:struct|class|enum|namespace)\s+(\w+)", declaration)
        if name:
            names.add(name[1] or name[2])
    return (macros | names) - {"operator", "static_assert", "__asm__"}


def names_of(flags, stubs):
    source = "".join(f'#include "api/debug/{header}"\n' for header in HEADERS)
    common = ["-DKERNEL_BUILD", "-DARCH_WORMHOLE", "-DDEBUG_PRINT_ENABLED", *flags]
    return set().union(*(global_names(preprocess(source, common + risc, stubs)) for risc in RISCS))


def main():
    folder = Path(sys.argv[1])
    debug = Path(importlib.util.find_spec("ttnn").origin).parent / "tt_metal/hw/inc/api/debug"
    our_flags = [f"-I{folder / part}" for part in ("overlay", "print", "include")] + ["-DDPRINT_METAL_TREE_=2026"]
    our_flags += ["-DDPRINT_TENSIX_KERNELS_=1", "-DDPRINT_ETHERNET_KERNELS_=0"]
    with tempfile.TemporaryDirectory() as scratch:
        stubs = Path(scratch, "stubs")
        copies = Path(scratch, "theirs/api/debug")
        copies.mkdir(parents=True)
        for header in HEADERS:
            (copies / header).write_text((debug / header).read_text())
        theirs = names_of([f"-I{scratch}/theirs"], stubs)
        ours = names_of(our_flags, stubs)
        ours_on_a_second_try = names_of([*our_flags, "-DDPRINT_DIALECT=0"], stubs)
    for name in sorted(theirs - ours - ours_on_a_second_try):
        if not THEIR_TRANSPORT.match(name):
            print("only theirs:", name)
    for name in sorted(ours - theirs - ALREADY_THEIRS - FROM_LATER_RELEASES):
        if not OUR_PREFIX.match(name):
            print("only ours:", name)
    print("both:", *sorted(theirs & ours))


main()
