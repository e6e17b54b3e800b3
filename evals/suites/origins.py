"""Where a case's text comes from, which decides what its figures say about real reports."""

from enum import StrEnum

_HOW = (
    "For a figure that counts, name a few reports that you know to be true, and their evidence:\n"
    "secondsource eval run report.md other.md --db PATH"
)


class Origin(StrEnum):
    """In the order in which results show them: the most telling first."""

    DOCUMENTS = "documents"
    DECISIONS = "decisions"
    UNKNOWN = "unknown"
    TEMPLATES = "templates"
    EXAMPLES = "examples"

    @property
    def heading(self) -> str:
        return _WORDING[self][0]

    @property
    def weakness(self) -> str | None:
        """Why its figures cannot be taken for those of real reports."""
        return _WORDING[self][1]

    @property
    def caution(self) -> str | None:
        """The weakness, how to get figures without it, and on a last line the command."""
        return self.weakness and f"{self.weakness} {_HOW}"


_WORDING: dict[Origin, tuple[str, str | None]] = {
    Origin.DOCUMENTS: ("Your documents", None),
    Origin.DECISIONS: (
        "Your review decisions",
        "These are single statements, and a report ships only if all of its statements pass, "
        "so this says little about real reports.",
    ),
    Origin.UNKNOWN: (
        "Cases of unknown origin",
        "The suite does not say who wrote these. If they came from templates, "
        "this says little about real reports.",
    ),
    Origin.TEMPLATES: (
        "Templates",
        "These reports were written from templates, which are far shorter and plainer than real ones, "
        "so this says little about real reports.",
    ),
    Origin.EXAMPLES: (
        "Bundled examples",
        "These are short invented reports, mostly written from templates, "
        "so this says little about real reports.",
    ),
}
