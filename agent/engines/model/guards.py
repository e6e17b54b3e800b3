"""Where an engine may prove more of a model's answers than the usual steps do."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from secondsource.agent.engines.model.citations import Citation
    from secondsource.agent.engines.model.document import Sentence
    from secondsource.agent.engines.model.masking import ReadDocument
    from secondsource.agent.engines.model.outcomes import Outcome
    from secondsource.agent.engines.model.planning import Query
    from secondsource.agent.engines.model.reading import Case


class Guards:
    """These add nothing, which suits a model that has no stake in the text. A fault is one sentence."""

    def is_read(self, sentence: "Sentence") -> bool:
        """Whether the model is asked about the sentence at all."""
        return True

    def query_fault(self, query: "Query", text: "ReadDocument") -> str:
        """Why a query is refused before it is run."""
        return ""

    def outcome_fault(self, outcome: "Outcome") -> str:
        """Why a query is refused for what it gave. That must not depend on what is claimed."""
        return ""

    def failure_shown(self, failure: str) -> str:
        """What the model is told of a query that failed."""
        return failure

    def citation_fault(self, case: "Case", citation: "Citation") -> str:
        """Why lines that hold a claim's names and figures still do not support it."""
        return ""

    def unsaid(self, case: "Case", citation: "Citation") -> list[str]:
        """What the audit is asked to find, where there is a `citation_fault`."""
        return []
