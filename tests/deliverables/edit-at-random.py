"""Seeded edits of paragraphs and moves of rows, each held against a plain model of what should come out."""

import copy
import random
import re
import sys
from itertools import pairwise

sys.path.append("/perdure/skills/editing/scripts")

from office_package import make, select
from paragraphs import Match, new_runs, text_of
from row_moves import Move
from tracking import Tracker, settle

CASES = 300
chance = random.Random(22)


def words(most):
    return "".join(chance.choices(["pay", "30", " ", " ", "日", "<&", "\t", "\n", "é"], k=chance.randint(0, most)))


def settled(body, accept):
    settle(body := copy.deepcopy(body), accept=accept)
    return text_of(body[0])


for _ in range(CASES):
    original = expected = "a" + words(12)
    body = make("w:body", None, paragraph := make("w:p"))
    cuts = sorted({0, len(original), *chance.choices(range(len(original)), k=3)})
    # Runs that hold several pieces, cut anywhere.
    for start, end in pairwise(cuts):
        paragraph.append(make("w:r", None, *(run[0] for run in new_runs(paragraph, original[start:end], None))))
    tracker = Tracker([body], "Lee")
    for _ in range(3):
        start, end = sorted(chance.choices(range(len(expected) + 1), k=2))
        new = words(4)
        tracker.replace(Match(paragraph, start, end), expected[start:end], new)
        expected = expected[:start] + new + expected[end:]
    assert (settled(body, True), settled(body, False)) == (expected, original)
    assert not select(body, "//w:ins//w:ins | //w:del//w:t")

for _ in range(CASES):
    rows, after, by = list(range(1, 40)), chance.randint(0, 20), chance.choice([-3, -1, 1, 4])
    rows[after : after - min(by, 0)] = [None] * max(by, 0)
    top, bottom = sorted(chance.sample(range(1, 21), 2))
    others = f"+LOG10(Other!B{top})+[1]Plan!B{top}+'Plan B{top}'!B{top}&\"B{top}\"&Sales[B{top}]"
    moved = Move("Plan", after, by).formula(f"SUM(Plan!$B${top}:B{bottom}){others}", "Summary")
    assert moved.endswith(others)
    span = re.match(r"SUM\(Plan!\$B\$(\d+):B(\d+)\)", moved)
    covered = rows[int(span[1]) - 1 : int(span[2])] if span else []
    assert [row for row in covered if row] == [row for row in rows if row and top <= row <= bottom]
    assert (None in covered) == (by > 0 and top <= after <= bottom)

print(f"{CASES} paragraphs and {CASES} row moves agree")
