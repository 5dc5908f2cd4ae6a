"""What a run stands on: a fresh mongod, model servers, and the settings that reach the fakes."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.telegram import TOKEN
from thinkmate_core.config import parse_settings
from thinkmate_core.domain.settings import Settings
from thinkmate_core.flows.operating.setup import prepare_database
from thinkmate_core.runtime import Worker
from thinkmate_ops.embedded.mongod import running_mongod
from thinkmate_ops.stack.functions import keep_off_aws

SECRET = "webhook-secret"
RAM_DISK = Path("/dev/shm")


def isolate() -> None:
    """No setting of the developer's own may reach a run, and no run may reach AWS."""
    for name in list(os.environ):
        if name.lower() in Settings.model_fields or name.startswith(("OPENAI_", "CMD_")):
            del os.environ[name]
    keep_off_aws()


@contextmanager
def fresh_mongod() -> Iterator[str]:
    """Its files are in memory where the system has a RAM disk."""
    options = ("--setParameter", "enableTestCommands=1", "--wiredTigerCacheSizeGB", "1")
    with (
        tempfile.TemporaryDirectory(dir=RAM_DISK if RAM_DISK.is_dir() else None) as folder,
        running_mongod(Path(folder), *options) as uri,
    ):
        yield uri


@contextmanager
def model_server(python: str, script: str, *flags: str) -> Iterator[str]:
    """Runs one of the servers in benchmarks/, and yields its base URL."""
    command = [python, Path(__file__).parents[1] / script, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            if not (url := server.stdout.readline().strip()):
                raise SystemExit(f"{script} did not start.")
            yield url
        finally:
            server.terminate()


def wiring(*, mongo: str, database: str, telegram: str, model: str, sqs: str) -> dict[str, str]:
    return {
        "MONGODB_URI": mongo,
        "MONGODB_DB": database,
        "TELEGRAM_BOT_TOKEN": TOKEN,
        "TELEGRAM_WEBHOOK_SECRET": SECRET,
        "TELEGRAM_API_BASE_URL": telegram,
        "LLM_BASE_URL": f"{model}/v1",
        "LLM_API_KEY": "model-key",
        "AWS_ENDPOINT_URL_SQS": sqs,
        "REPLY_QUEUE_URL": f"{sqs}/webhook",
        "MEMORY_QUEUE_URL": f"{sqs}/maintenance",
    }


def create_indexes(env: Mapping[str, str]) -> None:
    with closing(Worker(parse_settings(env))) as worker:
        worker.run(prepare_database(worker.services(seconds=120)))
