"""The look of each kind of cell."""

from brand import Brand

type Look = dict[str, object]

#: By the convention of financial models, what may be typed over is blue on yellow.
INPUT: Look = {"font_color": "#1F3FBF", "bg_color": "#FFF9E5"}


class Styles:
    def __init__(self, brand: Brand, is_chinese: bool) -> None:
        self.brand = brand
        # A cell has one font, unlike a paragraph of Word.
        self.font = brand.chinese_body_font if is_chinese else brand.body_font
        self.heading_font = brand.chinese_heading_font if is_chinese else brand.heading_font
        self.total_label = "合计" if is_chinese else "Total"
        self.error_comment = "原表此处为错误值，未计入合计。" if is_chinese else "The source has an error value here."
        ink, soft, accent, wash = (f"#{colour}" for colour in (brand.ink, brand.soft, brand.accent_text, brand.wash))
        self.base: Look = {"font_name": self.font, "font_size": 11, "font_color": ink, "valign": "vcenter"}
        card: Look = {"bg_color": wash, "align": "left", "indent": 1, "right": 5, "right_color": "#FFFFFF"}
        self.looks: dict[str, Look] = {
            "title": {"font_name": self.heading_font, "bold": True, "font_color": f"#{brand.dark}"},
            "remark": {"font_color": soft, "valign": "top"},
            "label": card | {"font_size": 10, "font_color": soft, "valign": "bottom", "text_wrap": True},
            "figure": card | {"font_size": 20, "bold": True, "font_color": accent},
            "header": {"bold": True, "font_color": "#FFFFFF", "bg_color": accent, "text_wrap": True},
            "cell": {"bottom": 1, "bottom_color": f"#{brand.rule}"},
            "total": {"bold": True, "bg_color": wash, "top": 1, "top_color": accent},
        }
