"""A look's colours and fonts, the three built-in themes, and the look that an Office file carries."""

from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from common import Problem

DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
WHITE = "FFFFFF"
# The first accent of the palettes that Office itself comes with.
STOCK_ACCENTS = ("4F81BD", "5B9BD5", "4472C4", "156082")
# WCAG's least contrast for ordinary text.
LEGIBLE = 4.5


@dataclass(frozen=True)
class Brand:
    """Colours are six hex digits with no #. Pages are white."""

    accent: str
    # A second colour, for the one thing that should stand out.
    highlight: str
    # For charts: the accent, the highlight, then others. At least six.
    series: tuple[str, ...]
    ink: str
    # Office files name fonts that their reader has, not those of the sandbox.
    heading_font: str = "Calibri"
    body_font: str = "Calibri"
    chinese_heading_font: str = "Microsoft YaHei"
    chinese_body_font: str = "Microsoft YaHei"
    code_font: str = "Courier New"
    positive: str = "2E7D5B"
    negative: str = "B83A3A"
    # A PNG or JPEG for a white page.
    logo: Path | None = None
    # Of the kind that was asked for. Its own layouts and styles come before all of the above.
    template: Path | None = None

    @property
    def soft(self) -> str:
        """For captions and axis labels."""
        return legible(mix(self.ink, WHITE, 0.32), self.wash)

    @property
    def muted(self) -> str:
        """For the bars and lines that are not the point."""
        return mix(self.ink, WHITE, 0.7)

    @property
    def rule(self) -> str:
        return mix(self.ink, WHITE, 0.84)

    @property
    def wash(self) -> str:
        """A faint fill for cards and bands."""
        return mix(self.accent, WHITE, 0.94)

    @property
    def accent_text(self) -> str:
        """The accent, dark enough to be read on white, or to carry white text."""
        return legible(self.accent, self.wash)

    @property
    def dark(self) -> str:
        """A deep shade of the accent, for covers."""
        return legible(self.accent, WHITE, 12)


def mix(colour: str, other: str, share: float) -> str:
    """`share` is how much of the other goes in, from 0 to 1."""
    pairs = zip(bytes.fromhex(colour), bytes.fromhex(other), strict=True)
    return bytes(round(own + (theirs - own) * share) for own, theirs in pairs).hex().upper()


def contrast(colour: str, other: str) -> float:
    darker, lighter = sorted((luminance(colour), luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def luminance(colour: str) -> float:
    channels = [value / 255 for value in bytes.fromhex(colour)]
    red, green, blue = (value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def legible(colour: str, background: str = WHITE, least: float = LEGIBLE) -> str:
    """The nearest shade or tint of the colour that can be read on the background."""
    extreme = max("000000", WHITE, key=lambda end: contrast(end, background))
    steps = (mix(colour, extreme, step / 25) for step in range(25))
    return next((step for step in steps if contrast(step, background) >= least), extreme)


def palette(colours: str, ink: str, heading_font: str, body_font: str) -> Brand:
    series = tuple(colours.split())
    return Brand(series[0], series[1], series, ink, heading_font, body_font)


# Each font has a twin of the same widths in the sandbox, so lines break there as they do in Office.
THEMES = {
    "harbor": palette("17406D E0912F 2F8F9D 8FB3D9 A8475B 6B7785 7C9A4A 7A68A6", "1B2633", "Calibri", "Calibri"),
    "ledger": palette("1F5245 B9803A 7FA99B 8A3B46 3F6C8F C9B98F 6F6A62 6E5A86", "24292A", "Cambria", "Calibri"),
    "signal": palette("C8372D 2B3440 E8A13A 3D7EA6 9AA3AE 4E9A83 7B5C99 D98F87", "1A1D21", "Arial", "Arial"),
}
DEFAULT_THEME = "harbor"


def with_colours(brand: Brand, colours: list[str]) -> Brand:
    """The theme's own colours fill up the series, but for those that would be mistaken for a given one."""
    series = list(dict.fromkeys(colours))
    series += [own for own in brand.series[1:] if all(distance(own, given) > 90 for given in colours)]
    series += [mix(series[index % len(series)], WHITE, 0.3 + index / 12) for index in range(6 - len(series))]
    return replace(brand, accent=series[0], highlight=series[1], series=tuple(series))


def distance(colour: str, other: str) -> int:
    return sum(abs(own - theirs) for own, theirs in zip(bytes.fromhex(colour), bytes.fromhex(other), strict=True))


def with_look_of(brand: Brand, template: Path) -> Brand:
    """Takes the colours and fonts of a Word or PowerPoint file, so that what is drawn for it matches."""
    try:
        with ZipFile(template) as package:
            names = package.namelist()
            if not {"word/document.xml", "ppt/presentation.xml"} & set(names):
                raise BadZipFile
            if themes := sorted(name for name in names if "/theme/theme" in name and name.endswith(".xml")):
                first = min(themes, key=len)
                brand = with_office_theme(brand, ElementTree.fromstring(package.read(first)))
            if "word/styles.xml" in names:
                brand = with_word_styles(brand, ElementTree.fromstring(package.read("word/styles.xml")))
    except (BadZipFile, ElementTree.ParseError):
        raise Problem(f"{template} is damaged, has a password, or is not a Word or PowerPoint file.") from None
    return brand


def with_office_theme(brand: Brand, theme: ElementTree.Element) -> Brand:
    def value(path: str, attribute: str) -> str:
        found = theme.find(".//" + "/".join(DRAWING + step for step in path.split("/")))
        return "" if found is None else found.get(attribute, "")

    def chinese(group: str) -> str:
        return value(f"{group}/ea", "typeface") or value(f"{group}/font[@script='Hans']", "typeface")

    accents = [colour.upper() for number in range(1, 7) if (colour := value(f"accent{number}/srgbClr", "val"))]
    return replace(
        with_colours(brand, accents) if accents else brand,
        heading_font=value("majorFont/latin", "typeface") or brand.heading_font,
        body_font=value("minorFont/latin", "typeface") or brand.body_font,
        chinese_heading_font=chinese("majorFont") or brand.chinese_heading_font,
        chinese_body_font=chinese("minorFont") or brand.chinese_body_font,
    )


def with_word_styles(brand: Brand, styles: ElementTree.Element) -> Brand:
    """Many Word templates keep Office's theme, and put the company's colour and fonts into their styles."""

    def value(style: str, tag: str, attribute: str) -> str:
        found = styles.find(f"{WORD}style/{WORD}name[@{WORD}val='{style}']/../{WORD}rPr/{WORD}{tag}")
        return "" if found is None else found.get(WORD + attribute, "")

    colour = (value("heading 1", "color", "val") or value("Heading 1", "color", "val")).upper()
    is_coloured = len(colour) == 6 and max(bytes.fromhex(colour)) - min(bytes.fromhex(colour)) > 24
    if is_coloured and brand.accent in STOCK_ACCENTS:
        brand = with_colours(replace(brand, series=THEMES[DEFAULT_THEME].series), [colour])
    return replace(
        brand,
        heading_font=value("heading 1", "rFonts", "ascii") or brand.heading_font,
        body_font=value("Normal", "rFonts", "ascii") or brand.body_font,
        chinese_body_font=value("Normal", "rFonts", "eastAsia") or brand.chinese_body_font,
    )
