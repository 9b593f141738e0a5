#!/usr/bin/env python3
"""Writes the C table behind server/base/embedded.h. Usage: embed.py OUTPUT ROOT FILE..."""

import os
import sys
from pathlib import Path


def main(output: str, root: str, *files: str) -> None:
    lines = [
        '#include "server/base/embedded.h"',
        "const EmbeddedFile embedded_files[] = {",
    ]
    for name, file in sorted((os.path.relpath(file, root), file) for file in files):
        data = Path(file).read_bytes()
        literal = "".join(f"\\{byte:o}" for byte in data)
        lines.append(f'{{"{name}", "{literal}", {len(data)}}},')
    Path(output).write_text("\n".join([*lines, "{0}};", ""]))


if __name__ == "__main__":
    main(*sys.argv[1:])
