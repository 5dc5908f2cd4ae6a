"""Rate limits, and warnings that are given only once in a while."""

from datetime import datetime

from thinkmate_core.domain.settings import Settings
from thinkmate_core.domain.values import Moment, Section, Stored, after

# A flood is this many windows' worth of messages within as many windows: at the defaults,
# 120 in a minute. Telegram lets a person forward 100 at once.
FLOOD_WINDOWS = 12


class Window(Stored):
    """A count that starts again at `until`."""

    until: Moment
    count: int = 0
    warned: bool = False

    def first_warning(self) -> bool:
        first, self.warned = not self.warned, True
        return first


class Limits(Section):
    windows: dict[str, Window] = {}

    def window(self, name: str, now: datetime, until: datetime) -> Window:
        self.windows = {key: open_ for key, open_ in self.windows.items() if open_.until > now}
        return self.windows.setdefault(name, Window(until=until))

    def replies_to(self, sender_id: int, settings: Settings, now: datetime) -> Window:
        return self.window(f"replies {sender_id}", now, after(now, settings.rate_limit_window_secs))

    def messages_from(self, sender_id: int, settings: Settings, now: datetime) -> Window:
        seconds = FLOOD_WINDOWS * settings.rate_limit_window_secs
        return self.window(f"messages {sender_id}", now, after(now, seconds))


def flood_limit(settings: Settings) -> int:
    return FLOOD_WINDOWS * settings.rate_limit_max_requests
