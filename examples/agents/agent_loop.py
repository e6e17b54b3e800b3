"""An agent that drafts a report, is blocked, mends it and ships.

ANTHROPIC_API_KEY=... python agent_loop.py sales/ "Write a note on April's revenue."
"""

import json
import sys

import anthropic

from secondsource import Checker, FactCheckTool

SYSTEM = "Write the report that the user asks for. Call fact_check on it, and mend it until it ships."


def write_report(task: str, tool: FactCheckTool, most_turns: int = 10) -> str:
    """Returns the very text that shipped, and never the model's own word that it did."""
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": task}]
    for _ in range(most_turns):
        reply = client.messages.create(
            model="claude-sonnet-5-5",
            max_tokens=8000,
            system=SYSTEM,
            tools=tool.definitions,
            messages=messages,
        )
        calls = [block for block in reply.content if block.type == "tool_use"]
        results = [tool.handle(call) for call in calls]
        for call, result in zip(calls, results, strict=True):
            is_a_check = call.name == "fact_check" and not result.get("is_error")
            if is_a_check and json.loads(result["content"])["decision"] == "ship":
                return call.input["text"]
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": results or "Check the report with fact_check."})
    raise RuntimeError("The report did not ship. See `secondsource review`.")


if __name__ == "__main__":
    with Checker(db=sys.argv[1], engine="local") as checker:
        print(write_report(sys.argv[2], FactCheckTool(checker)))
