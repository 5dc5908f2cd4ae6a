"""Reading a backup file."""

import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from tests.support.legacy import BACKUP
from tests.support.strategies import corrupt
from thinkmate_core.domain.privacy.backup import read_backup
from thinkmate_core.errors import BadBackup


@given(st.data())
def test_a_corrupted_backup_is_refused_or_survives_a_round_trip(data):
    with suppress(BadBackup):
        once = read_backup(json.dumps(corrupt(data, json.loads(BACKUP))).encode()).to_bytes()
        assert json.loads(read_backup(once).to_bytes())["user_id"] == json.loads(once)["user_id"]
