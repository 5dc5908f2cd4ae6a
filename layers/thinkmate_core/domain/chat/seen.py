"""Recognising an update that Telegram sends again."""

from pydantic import Field

from thinkmate_core.domain.messages.updates import stamp_seconds
from thinkmate_core.domain.values import Section

SEEN_AT_LEAST, SEEN_AT_MOST, SEEN_WINDOW_SECS = 128, 2048, 3600
PRESSES_KEPT = 32


class Seen(Section):
    stamps: list[int] = Field([], alias="seen")
    floor: int = Field(0, alias="seen_floor")
    presses: list[str] = Field([], alias="pressed")

    def first_sight(self, stamp: int) -> bool:
        """Note an update. False means that it has been here before, however long ago.

        Telegram sends a chat's next update only after the last was acknowledged. So one that is
        far behind many later ones must be a repeat, and a single floor can stand for them all.
        """
        if stamp <= self.floor or stamp in self.stamps:
            return False
        self.stamps = sorted([*self.stamps, stamp])
        while len(self.stamps) > SEEN_AT_MOST or (
            len(self.stamps) > SEEN_AT_LEAST
            and stamp_seconds(self.stamps[-1] - self.stamps[0]) > SEEN_WINDOW_SECS
        ):
            self.floor = self.stamps.pop(0)
        return True

    def first_press(self, press_id: str) -> bool:
        """A press carries no date to make a stamp of."""
        if press_id in self.presses:
            return False
        self.presses = [*self.presses, press_id][-PRESSES_KEPT:]
        return True
