"""A function whose text gets out only if it ships.

python gated_function.py sales/ 362
"""

import sys

from secondsource import Checker, NotShippable, gated

with Checker(db=sys.argv[1]) as checker:

    @gated(checker)
    def april_note(revenue: str) -> str:
        return f"Revenue was ${revenue} in April 2026."

    try:
        print(april_note(sys.argv[2]))
    except NotShippable as blocked:
        sys.exit(blocked.report.findings[0].problem)
