"""A Word file's markup, rewritten so that mammoth finds in it just what a reader sees.

mammoth would show hidden text, and would skip headers, simple fields, equations and most shapes.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.formats.html_page import read_html
from secondsource.tools.documents.formats.parts import Paragraph, Part, Run
from secondsource.tools.files import decode
from secondsource.tools.limits import NESTING, Limit

WORD_TEXT = Limit(100_000_000, "bytes of unpacked text", "Split it, or save it as plain text.")
WORD_TAGS = Limit(2_000_000, "tags", "Split it, or save it as plain text.")
WIDEST_SPAN = 63

Insert = Run | list[Part] | str
"""A picture, an embedded page, or the name of the list that a paragraph is in."""

_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_W = f"{{{_NAMESPACE}}}"
_READ = re.compile(
    r"word/(?:(?:document|footnotes|endnotes|header|footer|diagrams/data|charts/chart)\d*|styles|numbering)\.xml"
    r"|word/_rels/\w+\.xml\.rels|word/[^/]+\.x?html?|[^/]+\.x?html?"
)
# A drawing's second copy for older programs, moved text, pronunciations, and the author's bookmarks.
_UNSEEN = ("{*}Fallback", f"{_W}moveFrom", f"{_W}rt", f"{_W}bookmarkStart", f"{_W}bookmarkEnd")
_KNOWN_TO_MAMMOTH = {
    _W + tag
    for tag in (
        "body",
        "footnote",
        "endnote",
        "tbl",
        "tr",
        "tc",
        "p",
        "hyperlink",
        "r",
        "sdt",
        "sdtContent",
        "del",
    )
}
_FROM_A_PARAGRAPHS_STYLE = ("vanish", "strike", "dstrike")
_OFF = (None, "0", "false", "off")
_PICTURES = ("{*}blip", "{*}imagedata", "{*}chart")


def _value(element: Any, path: str) -> str | None:
    found = None if element is None else element.find("/".join(_W + tag for tag in path.split("/")))
    return None if found is None else str(found.get(f"{_W}val", "1"))


def _new(tag: str, *children: Any, **attributes: str) -> Any:
    element = etree.Element(_W + tag, {_W + key: value for key, value in attributes.items()})
    element.extend(children)
    return element


class WordMarkup:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._name = name
        members = sorted(filter(_READ.fullmatch, archive.namelist()))
        WORD_TEXT.enforce(sum(archive.getinfo(member).file_size for member in members), name)
        self._members = {member: archive.read(member) for member in members}
        WORD_TAGS.enforce(sum(markup.count(b"<") for markup in self._members.values()), name)
        self.inserts: dict[str, Insert] = {}
        """By the name of the bookmark that stands in the place of each."""
        self._styles = {style.get(f"{_W}styleId"): style for style in self._elements("styles", f"{_W}style")}

    def _named(self, pattern: str) -> list[str]:
        return [member for member in self._members if re.fullmatch(rf"word/{pattern}\d*\.xml", member)]

    def _parsed(self, member: str) -> Any:
        markup = self._members[member].replace(_STRICT_NAMESPACE, _NAMESPACE.encode())
        parser = etree.XMLParser(
            resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
        )
        try:
            return etree.fromstring(markup, parser)
        except etree.XMLSyntaxError as error:
            if "depth" in str(error):
                raise NESTING.passed_by(self._name) from error
            raise

    def _elements(self, pattern: str, tag: str) -> Iterator[Any]:
        return (element for member in self._named(pattern) for element in self._parsed(member).iter(tag))

    def figure_texts(self) -> Iterator[Paragraph]:
        """SmartArt and charts keep their words apart from the body."""
        for paragraph in self._elements("(diagrams/data|charts/chart)", "{*}p"):
            yield Paragraph([Run("".join(paragraph.itertext("{*}t", with_tail=False)))], "figure")

    def rewritten(self) -> io.BytesIO:
        """A Word file whose body ends with the headers and footers, each after a bookmark of that name."""
        main = self._named("document")[0]
        document = self._as_seen(main)
        body = document.find(f"{_W}body")
        for place in ("header", "footer"):
            body.append(_new("bookmarkStart", name=place))
            for member in self._named(place):
                margin = self._as_seen(member)
                # Its links are numbered apart from the body's.
                etree.strip_tags(margin, f"{_W}hyperlink")
                body.extend(margin)
        for style in self._styles.values():
            etree.strip_elements(style, f"{_W}tblStylePr", f"{_W}tblPr")
        roots = {main: document, "word/styles.xml": _new("styles", *self._styles.values())}
        roots |= {member: self._as_seen(member) for member in self._named("(foot|end)notes")}
        members = self._members | {member: etree.tostring(root) for member, root in roots.items()}
        written = io.BytesIO()
        with zipfile.ZipFile(written, "w") as archive:
            for member, markup in members.items():
                archive.writestr(re.sub(r"document\d+", "document", member), markup)
        return written

    def _as_seen(self, member: str) -> Any:
        root = self._parsed(member)
        for paragraph in root.iter(f"{_W}p"):
            _settle_its_end(paragraph)
        etree.strip_elements(root, *_UNSEEN)
        for equation in list(root.iter("{*}oMath")):
            _write_out(equation)
        for run in list(root.iter(f"{_W}r")):
            self._settle_its_looks(run)
        for shape in reversed(list(root.iter(f"{_W}drawing", f"{_W}pict", f"{_W}object"))):
            self._take_apart(shape)
        self._mark_structure(root, member)
        for character, known in (("ptab", "tab"), ("cr", "br")):
            for element in root.iter(_W + character):
                element.tag = _W + known
        words = root.iter(f"{_W}t", f"{_W}bookmarkStart")
        wrappers = {outer.tag for each in words for outer in each.iterancestors()}
        etree.strip_tags(root, *(wrappers - _KNOWN_TO_MAMMOTH - {root.tag}))
        return root

    def _bookmark(self, insert: Insert) -> Any:
        name = str(len(self.inserts))
        self.inserts[name] = insert
        return _new("bookmarkStart", name=name)

    def _settle_its_looks(self, run: Any) -> None:
        """Gives a run what its styles say of it, or takes it out if it is hidden."""
        paragraph = next(run.iterancestors(f"{_W}p"), None)
        own = [run, *self._with_bases(_value(run, "rPr/rStyle"))]
        looks: dict[str, str] = {}
        for owner in [*own, *self._with_bases(_value(paragraph, "pPr/pStyle"))]:
            for look in owner.iterfind(f"{_W}rPr/*"):
                name = look.tag.removeprefix(_W)
                if owner in own or name in _FROM_A_PARAGRAPHS_STYLE:
                    looks.setdefault(name, look.get(f"{_W}val", "1"))
        if looks.get("vanish") not in _OFF:
            run.clear()
            return
        kept = [_new("b")] if looks.get("b") not in _OFF else []
        if looks.get("strike") not in _OFF or looks.get("dstrike") not in _OFF:
            kept.append(_new("strike"))
        # Half-points: a slighter lift only lines the text up with something.
        is_lifted = looks.get("position", "").isdecimal() and int(looks["position"]) >= 6
        if alignment := "superscript" if is_lifted else looks.get("vertAlign"):
            kept.append(_new("vertAlign", val=alignment))
        run.attrib.clear()
        run[:] = [_new("rPr", *kept), *(child for child in run if child.tag != f"{_W}rPr")]

    def _with_bases(self, style_id: str | None) -> list[Any]:
        styles: list[Any] = []
        while style_id and (style := self._styles.get(style_id)) is not None and style not in styles:
            styles.append(style)
            style_id = _value(style, "basedOn")
        return styles

    def _take_apart(self, shape: Any) -> None:
        """Moves a shape's text boxes after its paragraph, and leaves a bookmark for its picture."""
        paragraph = next(shape.iterancestors(f"{_W}p"), shape)
        is_deleted = next(shape.iterancestors(f"{_W}del"), None) is not None
        for block in reversed([block for box in shape.iter(f"{_W}txbxContent") for block in box]):
            if not is_deleted:
                paragraph.addnext(block)
        about: Any = next(shape.iter("{*}docPr", "{*}shape"), {})
        description = about.get("descr") or about.get("alt") or about.get("title") or ""
        is_picture = next(shape.iter(*_PICTURES), None) is not None
        name = (about.get("name") or "Picture") if is_picture else ""
        shape.getparent().replace(shape, self._bookmark(Run(description, "picture", picture=name)))

    def _mark_structure(self, root: Any, member: str) -> None:
        for paragraph in root.iter(f"{_W}p"):
            if list_id := _value(paragraph, "pPr/numPr/numId"):
                paragraph.append(self._bookmark(list_id))
        for row in root.iter(f"{_W}tr"):
            skipped = min(int(_value(row, "trPr/gridBefore") or 0), WIDEST_SPAN)
            row[:0] = [_new("tc") for _ in range(skipped)]
        for chunk in list(root.iter(f"{_W}altChunk")):
            chunk.getparent().replace(chunk, self._bookmark(self._embedded(chunk, member)))

    def _embedded(self, chunk: Any, member: str) -> list[Part]:
        """A file that Word merges in when it opens the document."""
        links = self._parsed(f"word/_rels/{posixpath.basename(member)}.rels")
        target = next((link.get("Target") for link in links if link.get("Id") in chunk.attrib.values()), "")
        page = self._members.get(posixpath.join("word", target).lstrip("/"))
        if page is None or not target.endswith((".html", ".htm", ".xhtml")):
            raise InputError(f"{self._name} embeds another document. Open it in Word and save it again.")
        return read_html(decode(page, self._name), self._name)


def _settle_its_end(paragraph: Any) -> None:
    """A paragraph whose end is deleted or hidden runs on into the next, if there is one."""
    ending = paragraph.find(f"{_W}pPr/{_W}rPr")
    if ending is not None:
        is_gone = any(_value(ending, mark) not in _OFF for mark in ("del", "moveFrom", "vanish"))
        following = next(paragraph.itersiblings(f"{_W}p", f"{_W}tbl", f"{_W}sdt"), None)
        ending[:] = [_new("del")] if is_gone and following is not None and following.tag == f"{_W}p" else []


def _write_out(equation: Any) -> None:
    """Turns an equation into runs on one line."""
    runs = []
    for text in equation.iter("{*}t"):
        within = {etree.QName(outer).localname: outer for outer in text.iterancestors()}
        if "del" not in within:
            words = _new("t")
            opens_divisor = "den" in within and next(within["den"].iter("{*}t")) is text
            words.text = "/" * opens_divisor + (text.text or "")
            alignment = "superscript" if "sup" in within else "subscript" if "sub" in within else "baseline"
            runs.append(_new("r", _new("rPr", _new("vertAlign", val=alignment)), words))
    equation[:] = runs
