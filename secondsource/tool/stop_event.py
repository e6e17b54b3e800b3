"""What Claude Code tells a Stop hook. It sends more fields than these."""

from pydantic import BaseModel

_READER = "secondsource:fact-check-reader"


class BackgroundTask(BaseModel):
    agent_type: str | None = None
    status: str | None = None


class StopEvent(BaseModel):
    session_id: str = ""
    stop_hook_active: bool = False
    """Whether a hook has already kept this turn from ending."""
    background_tasks: list[BackgroundTask] = []

    @property
    def awaits_the_reader(self) -> bool:
        """Claude then only pauses: the reader's result wakes it, and the hook runs again."""
        return any(task.agent_type == _READER and task.status == "running" for task in self.background_tasks)
