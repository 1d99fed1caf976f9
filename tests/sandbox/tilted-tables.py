"""Lays out the boxes of seeded, tilted tables with gaps, and prints each that does not come back cell for cell."""

import cmath
import random
import sys

sys.path.insert(0, "/perdure/agent/convert")
from ocr_layout import lay_out

for seed in range(40):
    chance = random.Random(seed)
    columns, tilt = chance.randint(2, 6), cmath.rect(1, chance.uniform(-0.12, 0.12))
    pitch, at_right = chance.choice([26, 40, 70]), chance.random() < 0.5
    rows = [[f"Head{column}" for column in range(columns)]]
    for _ in range(chance.randint(1, 15)):
        figures = [str(chance.randrange(10 ** chance.randint(1, 7))) for _ in range(columns - 1)]
        rows.append(["Label", *(figure if chance.random() < 0.8 else "" for figure in figures)])
    found = []
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            width = 12 * len(text)
            start = complex(150 * column - width * at_right, pitch * number + chance.uniform(-2, 2))
            # The box of a short text does not lean.
            middle = (start + width / 2 + 12j) * tilt
            corners = [middle + complex(x * width / 2, y * 12) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
            found += [([[corner.real, corner.imag] for corner in corners], text)] if text else []
    chance.shuffle(found)
    read = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lay_out(found).splitlines() if line]
    if [row for row in read if any(row[1:])] != [row for row in rows if any(row[1:])]:
        print(seed, rows, lay_out(found))
