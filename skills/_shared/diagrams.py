"""Draws a Mermaid diagram in the brand's colours."""

import json
import re
import subprocess
import sys
from pathlib import Path

from common import Problem
from themes import WHITE, Brand, legible, mix

# Pixels of the PNG to one of the diagram's own, in which its text is 16 high.
ZOOM = 3
FONT = "Noto Sans CJK SC"
FONT_FOLDER = Path(sys.prefix) / "fonts"


def draw_diagram(source: str, brand: Brand) -> bytes:
    """The bytes of a PNG."""
    settings = f"%%{{init: {json.dumps(settings_for(brand))}}}%%\n"
    # Front matter must come first. The writer's own settings come after ours, and so win.
    front = re.match(r"---\n.*?\n---\n", source, re.DOTALL)
    start = front.end() if front else 0
    svg = run_program(["mmdr", "-i", "-", "-o", "-"], (source[:start] + settings + source[start:]).encode())
    # The patch behind an arrow's label is cut to an estimate of its width, and the line would touch the letters.
    svg = svg.replace(b'labelBkg"><rect ', b'labelBkg"><rect stroke="white" stroke-width="10" ')
    fonts = ["--skip-system-fonts", "--use-fonts-dir", str(FONT_FOLDER), "--sans-serif-family", FONT]
    look = ["--zoom", str(ZOOM), "--background", "white", "--font-family", FONT, "--resources-dir", "."]
    return run_program(["resvg", "--quiet", *fonts, *look, "-", "-c"], svg)


def run_program(command: list[str], given: bytes) -> bytes:
    result = subprocess.run(command, input=given, capture_output=True, check=False)
    if result.returncode != 0:
        raise Problem(result.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"{command[0]} failed.")
    return result.stdout


def settings_for(brand: Brand) -> dict[str, object]:
    fill = mix(brand.accent, WHITE, 0.88)
    uses = {
        fill: "primaryColor taskBkgColor",
        brand.accent_text: "primaryBorderColor taskBorderColor activeTaskBorderColor",
        brand.ink: "primaryTextColor textColor titleColor noteTextColor taskTextColor",
        brand.soft: "lineColor arrowheadColor signalColor",
        brand.rule: "clusterBorder gridColor actorLineColor doneTaskBkgColor",
        WHITE: "edgeLabelBackground clusterBkg tertiaryColor pieStrokeColor pieOuterStrokeColor",
        mix(brand.highlight, WHITE, 0.75): "secondaryColor noteBkgColor critBkgColor",
        legible(brand.highlight, least=3): "noteBorderColor critBorderColor",
    }
    colours = {name: f"#{colour}" for colour, names in uses.items() for name in names.split()}
    for index in range(12):
        tint = f"#{mix(brand.series[index % len(brand.series)], WHITE, 0.55)}"
        colours |= {f"pie{index + 1}": tint, f"cScale{index}": tint, f"cScaleLabel{index}": f"#{brand.ink}"}
    return {
        "theme": "base",
        "look": "classic",
        "fontFamily": FONT,
        "themeVariables": {**colours, "fontFamily": FONT, "useGradient": False},
        "flowchart": {"nodeSpacing": 30, "rankSpacing": 36, "padding": 12},
        "sequence": {"mirrorActors": False},
        "gantt": {"useWidth": 760, "fontSize": 14, "sectionFontSize": 14, "barHeight": 26, "axisFormat": "%m-%d"},
    }
