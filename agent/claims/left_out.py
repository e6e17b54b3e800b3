"""What a reader sees in a document and no engine reads: struck-out words, furniture and pictures."""

from secondsource.schemas.claim import AsideReason, SetAside
from secondsource.schemas.report import Finding
from secondsource.tools.documents.blocks import left_out, line_number, read_blocks

_PICTURES_SHOWN = 10


def struck_out(text: str) -> list[SetAside]:
    return [
        SetAside(start=each.start, end=each.end, text=each.text, reason=AsideReason.STRUCK)
        for each in left_out(text)
        if each.kind == "struck" and each.text
    ]


def furniture(text: str) -> list[SetAside]:
    return [
        SetAside(start=block.extent[0], end=block.extent[1], text=block.text, reason=AsideReason.RHETORIC)
        for block in read_blocks(text)
        if block.is_furniture
    ]


def picture_findings(text: str) -> list[Finding]:
    """One for each picture. They do not block, since a logo could then be cured only by removing it."""
    pictures = [each for each in left_out(text) if each.kind == "picture"]
    names = [f"“{each.text}”" if each.text else "A picture" for each in pictures]
    problems = [f"{name} was not read. Nothing that this picture shows or says is checked." for name in names]
    if rest := names[_PICTURES_SHOWN + 1 :]:
        listed = ", ".join(dict.fromkeys([names[_PICTURES_SHOWN], *rest]))
        problems[_PICTURES_SHOWN:] = [f"{len(rest) + 1} more pictures were not read: {listed[:1000]}."]
    return [
        Finding(
            id="",
            severity="P2",
            claim=None,
            location=f"Line {line_number(text, picture.start)}",
            problem=problem,
            fix="If it states a fact, say that in the text too, where it is checked.",
        )
        for picture, problem in zip(pictures, problems, strict=False)
    ]
