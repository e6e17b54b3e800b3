"""Editorial marks: `<!-- editorial: why -->…<!-- /editorial -->`, the author's own word for a stretch."""

import re
from collections.abc import Sequence

from secondsource.schemas.claim import Claim, LaneName
from secondsource.tools.documents.blocks import line_number

_MARK = re.compile(
    r"<!--\s*(?:editorial\s*:(?P<why>(?:(?!-->).){0,500})|/editorial\s*)-->", re.IGNORECASE | re.DOTALL
)


def with_editorial_marks(claims: Sequence[Claim], text: str) -> tuple[list[Claim], list[str]]:
    """The claims, each with the reason of the mark that holds all of it; and warnings about void marks."""
    marks, warnings = list(_MARK.finditer(text)), []
    stretches: list[tuple[int, int, str]] = []
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        if mark["why"] is None:
            continue
        if following and following["why"] is None and mark["why"].strip():
            stretches.append((mark.end(), following.start(), " ".join(mark["why"].split())))
        else:
            line = line_number(text, mark.start())
            warnings.append(
                f"The editorial mark on line {line} is ignored. Give it a reason and a closing mark."
            )

    def marked(claim: Claim) -> Claim:
        why = next((why for start, end, why in stretches if start <= claim.start and claim.end <= end), "")
        return claim.model_copy(update={"editorial": why}) if claim.lane is not LaneName.DATA else claim

    return [marked(claim) for claim in claims], warnings
