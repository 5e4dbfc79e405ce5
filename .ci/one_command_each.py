"""Filters a compile_commands.json down to one command for each file and precision.

clang-tidy checks a file once for each of its commands, and most files here have several that
differ only in their output, their toolkit or their instruction set.
"""

import json
import re
import sys

commands = {
    (entry["file"], *re.findall(r"-DCBR_PRECISION=\d+", entry["command"])): entry
    for entry in json.load(sys.stdin)
}
json.dump(list(commands.values()), sys.stdout, indent=1)
