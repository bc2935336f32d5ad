"""What a linker's map says is in flash."""

import re

# A long name has a line to itself.
SECTION = re.compile(r"^ (\.\S+)\s+0x([0-9a-f]+)\s+0x([0-9a-f]+) (\S+)$", re.MULTILINE)
IN_FLASH = (".text", ".rodata", ".data", ".ARM.exidx")


def flash_sections(map_file):
    """Each section that was kept, as (object file, name, size)."""
    kept = map_file.read_text().partition("Linker script and memory map")[2]
    return [
        (file, name, int(size, 16))
        for name, _, size, file in SECTION.findall(kept)
        if name.startswith(IN_FLASH)
    ]


def flash_of(map_file, part_of_path):
    return sum(size for file, _, size in flash_sections(map_file) if part_of_path in file)
