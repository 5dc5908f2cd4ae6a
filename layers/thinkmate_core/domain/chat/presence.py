"""Where a chat is, and whether the bot may speak there."""

from thinkmate_core.domain.values import Section


class Presence(Section):
    address: int | None = None
    """The id to send to, once a group has become a supergroup. The chat's own never changes."""
    absent: bool = False
    membership_stamp: int = 0
    last_topic_id: int | None = None
    """Where a person last wrote in their own chat, and so where the bot speaks first."""

    def heard_from(self, stamp: int) -> None:
        self.absent = self.absent and stamp < self.membership_stamp

    def note(self, stamp: int, *, present: bool) -> bool:
        """False for news that later news has overtaken."""
        if stamp <= self.membership_stamp:
            return False
        self.membership_stamp, self.absent = stamp, not present
        return True
