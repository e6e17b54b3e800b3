"""A `Store`, the short way: tables that a function gives as rows."""

from secondsource import Checker
from secondsource.extending import RowStore


def read_helpdesk():
    """This could ask an API. It is called again before each check."""
    return {"tickets": [{"id": 1, "status": "open"}, {"id": 2, "status": "closed"}]}


with Checker(db=RowStore("helpdesk", read_helpdesk), engine="local") as checker:
    report = checker.check("There are 3 tickets.")
print(report.decision, report.findings[0].edit.now)
# block 2
