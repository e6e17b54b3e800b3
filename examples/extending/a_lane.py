"""A `Lane`: a register of statements that the legal team has cleared."""

from secondsource import Checker
from secondsource.extending import Level, Receipt, Replay, Verdict

CLEARED = {"Kelpwright holds an export licence"}


class Register:
    def verify(self, context, verdicts):
        said = {claim: claim.text.rstrip(".") for claim in verdicts}
        return {claim: self.cleared(text) for claim, text in said.items() if text in CLEARED}

    def cleared(self, statement):
        receipt = Receipt(path="lane", stance="confirms", source="register", quote=statement)
        return Verdict(level=Level.LIKELY_ACCURATE, receipts=(receipt,))

    def replay(self, receipt):
        if receipt.source == "register":
            return Replay("holds" if receipt.quote in CLEARED else "changed")
        return None


with Checker(lanes=[Register()], engine="local") as checker:
    report = checker.check("Kelpwright holds an export licence.")
    print(report.decision, checker.replay(report)[0].status)
# ship holds
