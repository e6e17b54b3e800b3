"""What a check would cost, in words."""

from collections.abc import Iterator, Sequence

from secondsource.estimating import Estimate
from secondsource.views.wording import counted, one_line

_NO_MODEL = (
    "The local engine makes no request to a model, and uses no tokens. "
    "For a model's cost, add --model or --engine claude: a dry run needs no key."
)
_ROUGH = (
    "Nothing was sent. This is an estimate for a first check: remembered answers make a later one cheaper. "
    "A model's thinking, and any request that has to be repeated, come on top."
)


def estimate_lines(name: str, estimate: Estimate) -> Iterator[str]:
    yield f"{one_line(name)}: {_cost([estimate])}"
    if estimate.most_web_searches:
        searches, pages = estimate.most_web_searches, estimate.most_web_pages
        yield f"  Up to about {searches:,} web searches, which lead to {counted(pages, 'page')} at most."
        if estimate.model:
            yield "  Each page that bears on a claim takes 2 more requests, which are not counted here."
    if estimate.budget:
        holds = "would hold until the web is searched" if estimate.most_web_searches else "would hold"
        fate = holds if estimate.within_budget else "would run out, and leave claims unchecked"
        yield f"  The budget of {estimate.budget:,} tokens {fate}."


def closing_lines(estimates: Sequence[Estimate]) -> Iterator[str]:
    if len(estimates) > 1:
        yield f"In all: {_cost(estimates)}"
    if estimates:
        yield _ROUGH if estimates[0].model else _NO_MODEL


def _cost(estimates: Sequence[Estimate]) -> str:
    if not (requests := sum(each.requests for each in estimates)):
        return "no requests to a model."
    tokens_in = round(sum(each.input_tokens for each in estimates), -2)
    tokens_out = round(sum(each.output_tokens for each in estimates), -1)
    return (
        f"about {counted(requests, 'request')} to {one_line(estimates[0].model or '')}, "
        f"with {tokens_in:,} tokens in and {tokens_out:,} out."
    )
