"""Zeroes, in place, the GPU code that one architecture would not pick, so that a file compresses.

Host code and the fat binaries' headers stay as they are, so the driver makes the same choice.
"""

import argparse
import mmap
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The magic number, version 1, and the header's size.
CONTAINER = struct.pack("<IHH", 0xBA55ED50, 1, 16)
ENTRY = struct.Struct("<H2xIQ12xI")
PTX, CUBIN = 1, 2


@dataclass(frozen=True)
class Image:
    kind: int
    sm: int
    start: int
    end: int


def images_at(data: mmap.mmap, container: int) -> list[Image]:
    """Empty if the bytes only look like a container."""
    position = container + 16
    end = position + int.from_bytes(data[container + 8 : position], "little")
    images = []
    while position + ENTRY.size <= end <= len(data):
        kind, header_size, size, sm = ENTRY.unpack_from(data, position)
        if header_size < ENTRY.size:
            return []
        start = position + header_size
        position = start + size
        images.append(Image(kind, sm, start, position))
    return images if position == end else []


def containers(data: mmap.mmap) -> Iterator[list[Image]]:
    position = 0
    while (position := data.find(CONTAINER, position)) >= 0:
        images = images_at(data, position)
        yield images
        position = images[-1].end if images else position + 1


def unused(images: list[Image], sm: int) -> list[Image]:
    """The driver takes the newest machine code of the GPU's family, or else the newest PTX."""
    code = [image for image in images if image.kind in (PTX, CUBIN)]
    cubins = [each for each in code if each.kind == CUBIN and sm // 10 * 10 <= each.sm <= sm]
    usable = cubins or [each for each in code if each.kind == PTX and each.sm <= sm]
    newest = max((image.sm for image in usable), default=0)
    return [image for image in code if image not in usable or image.sm != newest]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sm", type=int, help="such as 90")
    parser.add_argument("file", type=Path)
    arguments = parser.parse_args()
    zeroed = 0
    with arguments.file.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        for images in containers(data):
            for image in unused(images, arguments.sm):
                data[image.start : image.end] = bytes(image.end - image.start)
                zeroed += image.end - image.start
        print(f"{arguments.file.name}: zeroed {zeroed >> 20} of {len(data) >> 20} MiB")


if __name__ == "__main__":
    main()
