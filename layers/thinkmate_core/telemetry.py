"""Logs and metrics. Neither ever holds chat text or a secret."""

import os
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from thinkmate_core.errors import ThinkMateError

logger = Logger(service=os.environ.get("POWERTOOLS_SERVICE_NAME", "thinkmate"))

# CloudWatch bills for each name, so only these counters are published there.
PUBLISHED = {
    "errors": "Errors",
    "llm.failures": "ModelErrors",
    "replies.sent": "Replies",
    "llm.tokens": "Tokens",
}


@dataclass
class Tally:
    """What one invocation has to report. It is written out once, before the handler returns."""

    counts: Counter[str] = field(default_factory=Counter)
    timings: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    alerts: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    """For the logs channel: keys of the catalogue, with their values."""
    oldest_owed_secs: float | None = None
    database_percent: int | None = None
    unrecorded: list[tuple[dict[str, Any], Any]] = field(default_factory=list)
    """Model calls that have ended: each one's audit row, and its charge to settle."""

    def alert(self, key: str, /, **values: str) -> None:
        self.alerts.append((f"alert_{key}", values))

    def failure(self, doing: str, error: BaseException) -> None:
        """A foreign error's message may quote a document or an address, so it is left out."""
        kind = type(error).__name__
        logger.error(
            f"Failed: {doing}",
            error=kind,
            detail=str(error) if isinstance(error, ThinkMateError) else None,
            frames=[f"{f.filename}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)],
        )
        self.counts["errors"] += 1
        self.alert("error", work=doing, error=kind)

    @contextmanager
    def apart(self, doing: str) -> Iterator[None]:
        """For one piece of work among many, whose failure must not stop the others."""
        try:
            yield
        except Exception as error:
            self.failure(doing, error)

    def publish(self) -> None:
        namespace = os.environ.get("POWERTOOLS_METRICS_NAMESPACE", "ThinkMate")
        metrics = EphemeralMetrics(namespace=namespace, service=logger.service)
        for counter, name in PUBLISHED.items():
            if self.counts.get(counter):
                metrics.add_metric(name, MetricUnit.Count, self.counts[counter])
        if self.oldest_owed_secs is not None:
            metrics.add_metric("OldestOwedReplySeconds", MetricUnit.Seconds, self.oldest_owed_secs)
        if self.database_percent is not None:
            metrics.add_metric("DatabasePercentUsed", MetricUnit.Percent, self.database_percent)
        if metrics.metric_set:
            metrics.flush_metrics()


def correlate(correlation_id: str) -> None:
    logger.thread_safe_append_keys(correlation_id=correlation_id)


def correlation_id() -> str | None:
    return logger.thread_safe_get_current_keys().get("correlation_id")
