"""A stretch of days to search or read."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from thinkmate_core.domain.values import LONG_AGO
from thinkmate_core.errors import Denied


class Period(NamedTuple):
    start: datetime = LONG_AGO
    end: datetime = datetime(9000, 1, 1, tzinfo=UTC)

    @classmethod
    def of_days(cls, first: date | None, last: date | None, zone: tzinfo) -> "Period | None":
        """Both days are included. None with neither."""
        if first and last and first > last:
            raise Denied("period_backwards")
        ends = {"start": first, "end": last and last + timedelta(days=1)}
        given = {name: datetime.combine(day, time(), zone) for name, day in ends.items() if day}
        return cls(**given) if given else None

    def holds(self, moment: datetime) -> bool:
        return self.start <= moment < self.end
