"""Reading a backup file."""

import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from tests.support.backups import as_read
from tests.support.legacy import BACKUP
from tests.support.strategies import corrupt
from thinkmate_core.errors import BadBackup


@given(st.data())
def test_a_corrupted_backup_is_refused_or_survives_a_round_trip(data):
    with suppress(BadBackup):
        once = as_read(json.dumps(corrupt(data, json.loads(BACKUP))).encode())
        assert json.loads(as_read(once))["user_id"] == json.loads(once)["user_id"]
