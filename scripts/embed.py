#!/usr/bin/env python3
"""Writes the C table behind server/base/embedded.h.

Usage: embed.py OUTPUT DEPFILE ROOT PATTERN...
"""

import sys
from pathlib import Path


def main(output: str, depfile: str, root: str, *patterns: str) -> None:
    found = (file for pattern in patterns for file in Path(root).glob(pattern))
    files = sorted((file for file in found if not file.name.startswith(".")), key=str)
    lines = [
        '#include "server/base/embedded.h"',
        "const EmbeddedFile embedded_files[] = {",
    ]
    for file in files:
        name, data = file.relative_to(root), file.read_bytes()
        literal = "".join(f"\\{byte:o}" for byte in data)
        lines.append(f'{{"{name}", "{literal}", {len(data)}}},')
    Path(output).write_text("\n".join([*lines, "{0}};", ""]))
    # A folder changes when a file is added to it.
    sources = [*files, *sorted({file.parent for file in files} - {Path(root)})]
    escaped = (str(source).replace(" ", "\\ ") for source in sources)
    Path(depfile).write_text(f"{output}: {' '.join(escaped)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
