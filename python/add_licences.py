"""Gives an unpacked wheel the licences of the Debian libraries that auditwheel has copied into it, and a notice."""

import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

COMMON_LICENCES = Path("/usr/share/common-licenses")

NOTICE = """\
tt-dprint is licensed under Apache-2.0; see LICENSE.

This wheel also holds the shared libraries below, in the folder tt_dprint.libs. They are Debian's builds, with only
their names and search paths changed. Each has its own authors and licence, which the file beside it gives. The
licences that such a file cites from /usr/share/common-licenses are in bundled/common-licenses.

{table}

elfutils (libelf and libdw) is used under the GNU Lesser General Public License, version 3 or later. It is linked
dynamically, so you can replace it with a version of your own: put that in tt_dprint.libs, under the same file name.

Offer of source: for at least three years after we last distribute this wheel, the tt-dprint developers will give anyone
who asks the complete corresponding source of each library above, free of charge. Ask at the place where you got the
wheel. On Debian, `apt-get source NAME=VERSION` gives the same source, with the name and version above.
"""


@dataclass(frozen=True)
class Package:
    name: str
    source: str  # as `apt-get source` takes it


def dpkg_query(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)


def package_of(library: Path) -> Package:
    original_name = re.sub(r"-[0-9a-f]{8}(?=[-.])", "", library.name)  # auditwheel has added a hash
    name = dpkg_query("--search", f"*/{original_name}").partition(": ")[0]
    source = dpkg_query("--show", "--showformat=${source:Package}=${source:Version}", name)
    return Package(name.partition(":")[0], source)


def copy_licence(package: Package, folder: Path) -> None:
    text = Path("/usr/share/doc", package.name, "copyright").read_text()
    (folder / f"{package.name}.txt").write_text(text)
    for cited in re.findall(rf"{COMMON_LICENCES}/([\w.-]*\w)", text):
        shutil.copy(COMMON_LICENCES / cited, folder / COMMON_LICENCES.name)


def main(wheel: Path) -> None:
    (licences,) = wheel.glob("*.dist-info/licenses")
    folder = licences / "bundled"
    (folder / COMMON_LICENCES.name).mkdir(parents=True)
    rows = []
    for library in sorted(wheel.glob("*.libs/*")):
        package = package_of(library)
        copy_licence(package, folder)
        rows.append(f"  {library.name:32} {package.source:32} bundled/{package.name}.txt")
    (licences / "NOTICE").write_text(NOTICE.format(table="\n".join(rows)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
