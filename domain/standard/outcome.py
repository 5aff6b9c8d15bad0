"""How the work that one request started comes to an end. After a crash, that takes more than one run."""

from typing import Any

from domain.thread.events import ExitReason, Trigger
from domain.thread.frames import Frame


class Outcome:
    def __init__(self) -> None:
        self.exit_reason: ExitReason | None = None
        self.error: dict[str, str] | None = None
        self.requests: list[dict[str, Any]] = []
        """The data of the `pending_request` frames."""
        self.over = False

    def takes(self, frame: Frame) -> bool:
        """Whether the frame is part of this work."""
        if self.exit_reason is ExitReason.INTERRUPTED and frame.event == "run_started":
            self.over = frame.data["trigger"] is not Trigger.RECOVERY
            self.exit_reason = self.exit_reason if self.over else None
        if self.over:
            return False
        match frame.event:
            case "pending_request":
                self.requests.append(frame.data)
            case "error":
                self.error = frame.data
            case "run_ended":
                self.exit_reason = frame.data["exit_reason"]
                self.over = self.exit_reason is not ExitReason.INTERRUPTED
        return True

    @property
    def failure(self) -> dict[str, str] | None:
        """Ask once the frames have stopped coming."""
        if self.exit_reason in (None, ExitReason.INTERRUPTED):
            return {"code": "run.unfinished", "message": "The reply was cut off. The thread in Lobster has any more."}
        return self.error
