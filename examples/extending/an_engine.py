"""An `Engine`: each line is a claim, and passes only if a source has it word for word."""

import re

from secondsource import Checker
from secondsource.extending import Claim, Engine, Extraction, Level, Reason, Receipt, Verdict


class Verbatim(Engine):
    name = "verbatim"

    def extract(self, request, reader):
        lines = re.finditer(r"\S.*", request.text)
        return Extraction(tuple(Claim(start=line.start(), end=line.end(), text=line[0]) for line in lines))

    def judge(self, claims, sources, text, lang, reader):
        held = {unit.quote: source.name for source in sources for unit in source.units}
        return [self.verdict(claim.text, held.get(claim.text)) for claim in claims]

    def verdict(self, line, source):
        if source is None:
            return Verdict(level=Level.UNVERIFIED, reason=Reason.NOT_COVERED)
        receipt = Receipt(path="source", stance="confirms", source=source, quote=line)
        return Verdict(level=Level.LIKELY_ACCURATE, receipts=(receipt,))


with Checker(sources={"name": "terms", "text": "Delivery is free."}, engine=Verbatim()) as checker:
    report = checker.check("Delivery is free.\nReturns are free.")
print(report.decision, [int(claim.level) for claim in report.claims])
# block [2, 3]
