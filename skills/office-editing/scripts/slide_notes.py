from office_package import Element, Package, make, select
from pptx.oxml.slide import CT_NotesMaster

TYPE = "application/vnd.openxmlformats-officedocument.{}+xml"
BODY = "//p:sp[*/p:nvPr/p:ph/@type = 'body']"


def notes_of(package: Package, slide: str) -> Element:
    """The shape that holds the speaker's notes. It is made if the slide has none."""
    if not package.linked(slide, "notesSlide"):
        tree = make("p:spTree", None, described("p:nvGrpSpPr", "p:cNvGrpSpPr", 1, ""), make("p:grpSpPr"))
        tree.append(placeholder(2, "Slide", {"type": "sldImg"}))
        root = make("p:notes", None, make("p:cSld", None, tree))
        part = package.add("ppt/notesSlides/notesSlide1.xml", root, TYPE.format("presentationml.notesSlide"))
        package.link(part, master_of(package), "notesMaster")
        package.link(part, slide, "slide")
        package.link(slide, part, "notesSlide")
    root = package.xml(package.linked(slide, "notesSlide")[0])
    if not select(root, f"{BODY}[p:txBody]"):
        shape = placeholder(max(map(int, select(root, "//p:cNvPr/@id"))) + 1, "Notes", {"type": "body", "idx": 3})
        shape.append(make("p:txBody", None, make("a:bodyPr"), make("a:p")))
        select(root, "//p:spTree/*[not(self::p:extLst)]")[-1].addnext(shape)
    return select(root, f"{BODY}[p:txBody]")[0]


def described(name: str, kind: str, key: int, title: str, *roles: Element) -> Element:
    return make(name, None, make("p:cNvPr", {"id": key, "name": title}), make(kind), make("p:nvPr", None, *roles))


def placeholder(key: int, title: str, role: dict[str, object]) -> Element:
    return make("p:sp", None, described("p:nvSpPr", "p:cNvSpPr", key, title, make("p:ph", role)), make("p:spPr"))


def master_of(package: Package) -> str:
    if not package.linked(package.main, "notesMaster"):
        part = package.add(
            "ppt/notesMasters/notesMaster1.xml", CT_NotesMaster.new_default(), TYPE.format("presentationml.notesMaster")
        )
        [theme] = package.linked(package.linked(package.main, "slideMaster")[0], "theme")
        package.link(part, package.add(theme, package.read(theme), TYPE.format("theme")), "theme")
        entry = make("p:notesMasterId", {"r:id": package.link(package.main, part, "notesMaster")})
        select(package.xml(package.main), "p:sldMasterIdLst")[0].addnext(make("p:notesMasterIdLst", None, entry))
    return package.linked(package.main, "notesMaster")[0]
