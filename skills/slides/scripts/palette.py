"""A deck's colours, as references to its theme wherever they can be, so that they follow when the theme changes."""

import colorsys
from dataclasses import dataclass, replace
from typing import Any

from chart_model import SERIES_COLOURS
from chart_plan import looks_like_a_change
from drawingml import first
from themes import LEGIBLE, Brand, contrast, distance, luminance


@dataclass(frozen=True)
class Colour:
    base: str
    slot: str = ""
    # Office's "lighter" above zero, and its "darker" below.
    brightness: float = 0

    @property
    def hex(self) -> str:
        hue, light, saturation = colorsys.rgb_to_hls(*(value / 255 for value in bytes.fromhex(self.base)))
        light = light * (1 - abs(self.brightness)) + max(self.brightness, 0)
        return bytes(round(value * 255) for value in colorsys.hls_to_rgb(hue, light, saturation)).hex().upper()

    def fill(self, opacity: float = 1) -> str:
        changes = f'<a:lumMod val="{(1 - abs(self.brightness)) * 1e5:.0f}"/>' * bool(self.brightness)
        changes += f'<a:lumOff val="{self.brightness * 1e5:.0f}"/>' * (self.brightness > 0)
        changes += f'<a:alpha val="{opacity * 1e5:.0f}"/>' * (opacity < 1)
        tag = "a:schemeClr" if self.slot else "a:srgbClr"
        return f'<a:solidFill><{tag} val="{self.slot or self.base}">{changes}</{tag}></a:solidFill>'

    def legible_on(self, behind: "Colour", least: float = LEGIBLE) -> "Colour":
        way = -1 if luminance(behind.hex) > 0.18 else 1
        steps = [self, *(replace(self, brightness=way * step / 20) for step in range(1, 21))]
        return next((step for step in steps if contrast(step.hex, behind.hex) >= least), steps[-1])


class Palette:
    def __init__(self, theme: Any, pages: list[Any], text_styles: list[Any], brand: Brand) -> None:
        """`pages` are an ordinary layout and its master, and `text_styles` those of its body text."""
        self.theme, self.mapping = theme, first(pages, "p:clrMapOvr/a:overrideClrMapping | p:clrMap")
        ink = self.read(first(text_styles, "a:lvl1pPr/a:defRPr/a:solidFill/*")) or self.slot("tx1")
        paper = self.read(first(pages, "p:cSld/p:bg//a:schemeClr | p:cSld/p:bg//a:srgbClr")) or self.slot("bg1")
        if contrast(ink.hex, paper.hex) < 3:
            # The page is a picture or a shape, which the text's own colour tells more about.
            paper = max(self.slot("bg1"), self.slot("tx1"), key=lambda colour: contrast(colour.hex, ink.hex))
        is_light = luminance(paper.hex) > luminance(ink.hex)
        away, accents = -1 if is_light else 1, [self.slot(f"accent{number}") for number in range(1, 7)]
        wash = replace(paper, brightness=away * 0.045 if is_light else 0.08)
        visible = accents if is_light else [accent.legible_on(paper, 2.5) for accent in accents]
        # The second series is most often seen against the first, and many palettes begin with two of one hue.
        apart = next((accent for accent in visible[1:] if distance(accent.hex, visible[0].hex) > 150), visible[1])
        series = [visible[0], apart, *(accent for accent in visible[1:] if accent is not apart)]
        series += [replace(accent, brightness=0.6) for accent in accents]
        # Black can be read on a middle blue, but looks muddy there. A darker blue under white does not.
        is_middle = is_light and contrast(visible[0].hex, paper.hex) > 2.7
        carries_text = not is_middle and max(contrast(visible[0].hex, one.hex) for one in (ink, paper)) >= LEGIBLE
        self.named = {
            **dict(zip(SERIES_COLOURS, series, strict=True)),
            "ink": ink,
            "paper": paper,
            "soft": replace(paper, brightness=away * 0.62).legible_on(wash),
            "muted": replace(paper, brightness=away * 0.27),
            "rule": replace(paper, brightness=away * 0.15),
            "wash": wash if brand.template else self.slot("bg2"),
            "tint": replace(accents[0], brightness=0.88 if is_light else -0.6),
            # The first accent as text, and as a fill under text. A yellow stays yellow as a fill.
            "accent": accents[0].legible_on(paper),
            "strong": visible[0] if carries_text else accents[0].legible_on(paper),
            "good": Colour(brand.positive).legible_on(paper, 3),
            "bad": Colour(brand.negative).legible_on(paper, 3),
        }
        self.named["total"] = self.named["soft" if looks_like_a_change(series[0].hex, brand) else "series1"]

    def __getitem__(self, name: str) -> Colour:
        return self.named.get(name) or Colour(name)

    def on(self, fill: str) -> str:
        return max("ink", "paper", key=lambda name: contrast(self[name].hex, self[fill].hex))

    def slot(self, name: str) -> Colour:
        found = self.theme.find(f".//{{*}}clrScheme/{{*}}{self.mapping.get(name, name)}/*")
        return Colour("000000" if found is None else found.get("lastClr") or digits(found), name)

    def read(self, given: Any) -> Colour | None:
        if given is None:
            return None
        return self.slot(given.get("val")) if given.tag.endswith("schemeClr") else Colour(digits(given))


def digits(colour: Any) -> str:
    if colour.tag.endswith("srgbClr"):
        return str(colour.get("val"))
    return "FFFFFF" if colour.get("val") in ("white", "window") else "000000"
