"""The little of CSS that changes what a text says: raised, lowered and struck letters, and how a list counts."""

import re

from bs4 import BeautifulSoup

#: As exporters write them: one class, perhaps with its element's name.
CLASS_SELECTOR = re.compile(r"\w{0,20}\.([\w-]{1,200})")
LOOKS = {
    "sup": re.compile(r"vertical-align:super|position:relative;(?:[^;]{0,200};){0,20}top:-0?\.[2-9]\d{0,9}em"),
    "sub": re.compile(r"vertical-align:sub|position:relative;(?:[^;]{0,200};){0,20}top:0?\.\d{1,9}em"),
    "strike": re.compile(r"text-decoration(?:-line)?:[^;]{0,40}line-through"),
}
COUNTING = re.compile(r"list-style(?:-type)?:(lower|upper)-(alpha|latin|roman)")


def apply_styles(page: BeautifulSoup, stylesheet: str) -> None:
    """Puts in the elements and attributes that say the same."""
    classes = rules_by_class(stylesheet + "".join(style.get_text() for style in page.find_all("style")))
    for node in page.find_all(True):
        own = "".join(str(node.get("style", "")).lower().split())
        rules = "".join(classes.get(name, "") for name in node.get_attribute_list("class") if name) + own
        if not rules or node.name in (*LOOKS, "s", "del"):
            continue
        if node.name == "ol" and (counting := COUNTING.search(rules)):
            letter = "i" if counting[2] == "roman" else "a"
            node["type"] = letter.upper() if counting[1] == "upper" else letter
        for name in LOOKS if node.name in ("span", "font") else ["strike"] if node.name in ("p", "td", "li") else ():
            if LOOKS[name].search(rules):
                marked = page.new_tag(name)
                marked.extend(list(node.contents))
                node.append(marked)


def rules_by_class(stylesheet: str) -> dict[str, str]:
    classes: dict[str, str] = {}
    for rule in stylesheet.split("}"):
        selectors, _, declared = rule.rpartition("{")
        declared = "".join(declared.lower().split())
        if any(pattern.search(declared) for pattern in (*LOOKS.values(), COUNTING)):
            for selector in selectors.rpartition("*/")[2].replace("<!--", "").split(","):
                if named := CLASS_SELECTOR.fullmatch(selector.strip()):
                    classes[named[1]] = f"{declared};"
    return classes
