"""Limits on input, far above real use. docs/formats.md states them for users."""

FILE_BYTES = 4 * 2**30
# An archive may unpack to this many times its size, and always to ARCHIVE_BYTES.
ARCHIVE_RATIO = 100
ARCHIVE_BYTES = 128 * 2**20
RECORD_BYTES = 16 * 2**20
ANSWER_CHARACTERS = 1_000_000
CELL_CHARACTERS = 32_767
"""What a workbook holds."""
NESTING = 250
CONCEPTS = 100_000
LARGEST_ID = 2**63 - 1


def most_unpacked(stored_bytes: int) -> int:
    return max(ARCHIVE_BYTES, ARCHIVE_RATIO * stored_bytes)
