"""Asks the model which claims are public, before any of them becomes a web search."""

from collections.abc import Sequence

from secondsource.agent.engines.model.asking import Asker, Question, Task
from secondsource.agent.engines.model.forms import Answer
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import EngineError
from secondsource.tools.text.words import spaced

_OPENING = 600
_AROUND = 200


class PublicForm(Answer):
    public: bool


_TASK = Task("searches", PublicForm, ("screen_searches",), size=6)


def ask_if_public(
    claims: Sequence[Claim], text: str, public_names: Sequence[str], asker: Asker
) -> list[bool | EngineError]:
    """The model's word on each claim, or why there is none."""
    opening, questions = text[:_OPENING], []
    for number, claim in enumerate(claims, 1):
        shown = {
            "claim": claim.text,
            "heading": claim.section,
            "passage": text[max(claim.start - _AROUND, 0) : claim.end + _AROUND],
            "declared public": [name for name in public_names if spaced(name) in spaced(claim.text)],
        }
        questions.append(Question(_TASK, f"w{number}", shown, key=(opening, shown)))
    answers = asker.ask(questions, lambda _: {"opening": opening})
    replies = (answers[question] for question in questions)
    return [reply if isinstance(reply, EngineError) else reply.public for reply in replies]
