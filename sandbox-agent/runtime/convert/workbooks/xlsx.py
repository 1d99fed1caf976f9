"""Opens an .xlsx or .xlsm."""

from collections.abc import Iterator
from functools import cached_property

from office import converted
from reading import Unreadable, count

from .model import Area, Book, Remark, Row, Sheet, parse_area
from .package import Package, attribute, is_on
from .xlsx_drawings import comments_on, drawn_on
from .xlsx_rows import RowReader
from .xlsx_survey import elements, formulas_in, print_margins, tail_of

#: Of a workbook with more XML than this, the outline looks only at the start of each sheet.
SURVEYED_BYTES = 8 * 2**20
START_BYTES = 2**18


def open_xlsx(path: str, is_computed: bool = False) -> Book:
    package = Package(path, is_computed)
    links = package.links(package.main)
    listed = {sheet: links[attribute(sheet, "id")].target for sheet in package.workbook.iterfind("{*}sheets/{*}sheet")}
    sizes = {member: package.archive.getinfo(member).file_size for member in listed.values()}
    book = Book([])
    for entry, member in listed.items():
        sheet = XlsxSheet(package, member, len(book.sheets))
        sheet.name, sheet.is_hidden = entry.get("name", ""), entry.get("state", "visible") != "visible"
        sheet.is_long = sum(sizes.values()) > SURVEYED_BYTES and sizes[member] > START_BYTES
        book.sheets.append(sheet)
    for name in package.workbook.iterfind("{*}definedNames/{*}definedName"):
        if not name.get("name", "").startswith("_xl") and not is_on(name.get("hidden")):
            book.names[name.get("name", "")] = name.text or ""
    if package.setting("calcPr", "calcMode") == "manual":
        book.notes.append("It is set to be computed by hand, so the results of formulas may be out of date.")
    if any(link.kind == "vbaProject" for link in links.values()):
        book.notes.append("Its macros are neither shown nor run.")
    if any(link.kind == "externalLink" for link in links.values()):
        book.notes.append("Values that come from other workbooks are as they were last saved.")
    return book


class XlsxSheet(Sheet):
    def __init__(self, package: Package, member: str, index: int) -> None:
        self.package, self.member, self.index = package, member, index
        self.start = package.archive.open(member).read(START_BYTES)
        self.extent = next((parse_area(found.get("ref", "")) for found in elements(self.start, "dimension")), None)
        self.failure = ""

    def stored_rows(self) -> Iterator[Row]:
        reader = RowReader(self.package)
        for row in reader.rows(self.member):
            if reader.lacks_values and not (self.package.is_computed or self.failure):
                try:
                    computed = open_xlsx(converted(self.package.path, "xlsx"), is_computed=True).sheets[self.index]
                except (Unreadable, OSError) as error:
                    self.failure = f"Formulas that have no stored result could not be computed: {error}"
                else:
                    yield from (later for later in computed.stored_rows() if later.number >= row.number)
                    return
            yield row

    @cached_property
    def tail(self) -> bytes:
        return tail_of(self.package.archive.open(self.member))

    def merges(self) -> list[Area]:
        return [area for merge in elements(self.tail, "mergeCell") if (area := parse_area(merge.get("ref", "")))]

    def hidden_columns(self) -> list[range]:
        hidden = (column for column in elements(self.start, "col") if is_on(column.get("hidden")))
        return [range(int(column["min"]) - 1, int(column["max"])) for column in hidden]

    def tables(self) -> dict[str, Area]:
        tables = map(self.package.xml, self.package.targets(self.member, "table"))
        return {table.get("displayName", ""): area for table in tables if (area := parse_area(table.get("ref", "")))}

    def remarks(self) -> list[Remark]:
        found = [*drawn_on(self.package, self.member), *comments_on(self.package, self.member)]
        links = {key: link.target for key, link in self.package.links(self.member).items() if link.kind == "hyperlink"}
        for link in elements(self.tail, "hyperlink") if links else ():
            if link.get("id") in links and (area := parse_area(link.get("ref", ""))):
                found.append(Remark(area.top, f"Link in {area}: {links[link['id']]}", is_shown=True))
        return found

    def closing_remarks(self) -> list[Remark]:
        found = [Remark(0, self.failure, is_shown=True)] if self.failure else []
        found += [Remark(0, line, is_shown=True) for line in print_margins(self.tail)]
        if sparklines := len(list(elements(self.tail, "sparkline"))):
            found.append(Remark(0, count(sparklines, "sparkline")))
        if b"conditionalFormatting" in self.tail:
            found.append(Remark(0, "the colours and icons of conditional formats"))
        return found

    def outline(self) -> list[str]:
        facts = []
        for pivot in map(self.package.xml, self.package.targets(self.member, "pivotTable")):
            facts.append(f"Pivot table {pivot.get('name')}: {attribute(pivot.find('{*}location'), 'ref')}")
        content = self.start[: self.start.rfind(b"<")] if self.is_long else self.package.archive.read(self.member)
        if formulas := formulas_in(content):
            facts.append(f"Formulas{' in the first rows' if self.is_long else ''}: {'; '.join(formulas)}")
        return facts
