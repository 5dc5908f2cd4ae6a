"""`doctor` and `setup` on a laptop, with the deployed secrets."""

import os
import subprocess
import sys
from pathlib import Path

import boto3
import pytest

from tests.deploy.test_retention import archive
from tests.support.atlas import refusing

LOGIN = "[default]\nlogin_session = arn:aws:iam::123456789012:user/operator\n"
NO_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}


@pytest.fixture
def thinkmate(deployment, tmp_path):
    def run(command, config="", **changes):
        (tmp_path / "config").write_text(config)
        files = {"AWS_CONFIG_FILE": "config", "AWS_SHARED_CREDENTIALS_FILE": os.devnull}
        env = os.environ | deployment.variables("setup") | files | changes
        done = subprocess.run(
            [Path(sys.executable).with_name("thinkmate"), command],
            env={name: value for name, value in env.items() if value is not None},
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.mark.parametrize(
    ("command", "config", "changes", "said"),
    [
        ("doctor", "", {"AWS_DEFAULT_REGION": None}, "Set AWS_DEFAULT_REGION"),
        ("setup", LOGIN, NO_KEYS, "boto3[crt]"),
        ("doctor", "", NO_KEYS, "credentials"),
        ("doctor", "", {"AWS_PROFILE": "wrok"}, "wrok"),
        ("doctor", "", {"SECRETS_ARN": "gone"}, "ResourceNotFoundException"),
    ],
)
def test_a_secret_that_cannot_be_read_gets_a_sentence(thinkmate, command, config, changes, said):
    done = thinkmate(command, config, **changes)

    assert done.returncode == 1
    assert done.stderr.startswith("Error: SECRETS_ARN: ")
    assert said in done.stderr


@pytest.mark.parametrize("held", ["hunter2", '["hunter2"]'])
def test_the_wrong_secret_is_named_and_not_shown(thinkmate, deployment, held):
    secrets = boto3.client("secretsmanager", endpoint_url=deployment.aws_url)
    secrets.put_secret_value(SecretId=deployment.ids["Secrets"], SecretString=held)

    errors = thinkmate("doctor").stderr

    assert "SecretsArn" in errors
    assert "hunter2" not in errors


def test_setup_names_a_misspelt_setting(thinkmate):
    done = thinkmate("setup", CONVERSATION_RETENTION_DAY="3650")

    assert done.returncode == 0
    assert "Did you mean CONVERSATION_RETENTION_DAYS?" in done.stderr


def test_setup_frees_a_full_cluster_only_when_given_a_retention(thinkmate, deployment):
    archive(deployment.db, "old", 1000, 3650)
    with refusing(deployment.db):
        refused = thinkmate("setup")
        assert deployment.db.archived_turns.count_documents({}) == 1
        freed = thinkmate("setup", CONVERSATION_RETENTION_DAYS="60")

    assert (refused.returncode, freed.returncode) == (1, 0)
    assert "Error: The database is full" in refused.stderr
    assert "Deleted: 1" in freed.stderr
    assert deployment.db.archived_turns.count_documents({}) == 0
