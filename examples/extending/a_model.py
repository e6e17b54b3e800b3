"""A `Model`: a gateway that passes each request on to the model behind it."""

from secondsource import Checker
from secondsource.extending import Usage
from secondsource.testing import ScriptedModel

TEXT = "The lido opens in May."
behind = ScriptedModel(supported={TEXT: "opens in May"})


class Gateway:
    identity = "gateway/reader-1"
    usage = Usage()

    def start_check(self):
        self.usage = Usage()

    def ask(self, system, request, schema):
        """Here you would call your service, and return `schema.model_validate_json(reply)`."""
        self.usage += Usage(requests=1)
        return behind.ask(system, request, schema)

    def close(self):
        pass


with Checker(sources={"name": "notes", "text": TEXT}, model=Gateway(), use_cache=False) as checker:
    report = checker.check(TEXT)
print(report.decision, report.model)
# ship gateway/reader-1
