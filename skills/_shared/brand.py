"""The look of what a skill makes: a task's template or theme, else the workspace's brand, else the default theme."""

import json
import os
from argparse import ArgumentParser
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from common import Problem
from themes import DEFAULT_THEME, THEMES, Brand, with_colours, with_look_of

__all__ = ["Brand", "add_brand_options", "load_brand", "open_template"]

SUFFIXES = {"pptx": (".pptx", ".potx"), "docx": (".docx", ".dotx")}


def add_brand_options(parser: ArgumentParser, kind: str = "") -> None:
    """Pass what they give to `load_brand`."""
    parser.add_argument("--theme", choices=THEMES, help="instead of the workspace's brand")
    use = f"a .{kind} to build on" if kind else "a .pptx or .docx whose colours and fonts to take"
    parser.add_argument("--template", help=use)


def load_brand(theme: str | None = None, template: str | Path | None = None, kind: str = "") -> Brand:
    """`kind` is "pptx" or "docx" for a script that builds on a template, which it then finds in `Brand.template`."""
    if theme and theme not in THEMES:
        raise Problem(f'There is no theme "{theme}". There are: {", ".join(THEMES)}.')
    if theme and template:
        raise Problem("Give --theme or --template, not both: a template has its own colours and fonts.")
    if template:
        return from_template(Path(template), kind)
    folder = os.environ.get("PERDURE_BRAND")
    if theme or not folder:
        return THEMES[theme or DEFAULT_THEME]
    return from_workspace(Path(folder), kind)


def open_template(path: Path) -> BytesIO:
    """For python-docx and python-pptx, which open a .dotx or .potx only once it calls itself a document."""
    copy = BytesIO()
    with ZipFile(path) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "[Content_Types].xml":
                content = content.replace(b"wordprocessingml.template.main", b"wordprocessingml.document.main")
                content = content.replace(b"presentationml.template.main", b"presentationml.presentation.main")
            target.writestr(name, content)
    copy.seek(0)
    return copy


def from_template(template: Path, kind: str) -> Brand:
    allowed = SUFFIXES.get(kind) or (*SUFFIXES["pptx"], *SUFFIXES["docx"])
    if template.suffix.lower() not in allowed:
        raise Problem(f"The template {template.name} must end in {' or '.join(allowed)}.")
    return replace(with_look_of(THEMES[DEFAULT_THEME], template), template=template if kind else None)


def from_workspace(folder: Path, kind: str) -> Brand:
    given: dict[str, Any] = json.loads((folder / "brand.json").read_text("utf-8"))
    brand = THEMES[given.get("theme") or DEFAULT_THEME]
    templates = {path.suffix[1:]: path for path in sorted(folder.glob("template.*"))}
    if model := templates.get(kind) or templates.get("pptx") or templates.get("docx"):
        brand = with_look_of(brand, model)
    if colours := given.get("colors"):
        brand = with_colours(brand, [colour.lstrip("#").upper() for colour in colours])
    return replace(
        brand,
        heading_font=given.get("headingFont") or given.get("bodyFont") or brand.heading_font,
        body_font=given.get("bodyFont") or brand.body_font,
        chinese_heading_font=given.get("chineseFont") or brand.chinese_heading_font,
        chinese_body_font=given.get("chineseFont") or brand.chinese_body_font,
        logo=next(folder.glob("logo.*"), None),
        template=templates.get(kind),
    )
