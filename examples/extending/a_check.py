"""A `Check`: a house rule that blocks any promise of returns."""

import re

from secondsource import Checker
from secondsource.extending import Stretch


class NoPromises:
    def run(self, context, claims):
        for found in re.finditer(r"guaranteed returns?", context.text, re.IGNORECASE):
            place = Stretch(start=found.start(), end=found.end())
            yield context.finding("We never promise a return.", "Cut it.", at=place)


notes = {"name": "notes", "text": "The fund offers a guaranteed return."}
with Checker(sources=notes, checks=[NoPromises()], engine="local") as checker:
    report = checker.check("The fund offers a guaranteed return.")
print(report.decision, report.findings[0].problem)
# block We never promise a return.
