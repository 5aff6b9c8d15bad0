"""What one person sent to one thread, and what they were told and shown."""

from dataclasses import dataclass, field


@dataclass
class Diary:
    thread: str
    frames: list = field(default_factory=list)
    """As they arrived, over all connections."""
    messages: list = field(default_factory=list)
    """The texts that were acknowledged."""
    uploads: dict = field(default_factory=dict)
    """The bytes of those that were acknowledged, by id."""
    decisions: dict = field(default_factory=dict)
    """Each that was sent, by request, whether or not an answer came."""
    acknowledged_decisions: set = field(default_factory=set)

    def of(self, event):
        return of(event, self.frames)

    @property
    def open_request(self):
        closed = {frame["id"] for frame in self.of("request_closed")}
        return next((frame["id"] for frame in self.of("pending_request") if frame["id"] not in closed), None)

    @property
    def settled(self):
        """Whether the frames show every message, and a thread that will do nothing more by itself."""
        ends = self.of("run_ended")
        return (
            set(self.messages) <= {frame["text"] for frame in self.of("user_message")}
            and len(ends) >= len(self.of("run_started"))
            and not (ends and ends[-1]["exit_reason"] == "interrupted")
            and (bool(self.open_request) or len(self.of("tool_result")) >= len(self.of("tool_call")))
        )


def of(event, frames):
    return [frame for frame in frames if frame["event"] == event]
