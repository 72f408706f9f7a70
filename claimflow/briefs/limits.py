"""How large a brief may be. docs/briefs.md states these figures."""

FILE_BYTES = 16 * 2**20
UNPACKED_BYTES = 64 * 2**20
CHARACTERS = 4_000_000
LINE_CHARACTERS = 1_000_000
LINES = 100_000
TABLE_ROWS = 10_000
TABLE_COLUMNS = 100
