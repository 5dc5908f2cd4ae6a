"""Settings, as people write them."""

import pytest

from thinkmate_core.config import load_settings, parse_settings
from thinkmate_core.errors import BadSettings
from thinkmate_core.misspellings import misspelt_settings


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_long_polling_env_file_saved_on_windows_works(tmp_path):
    lines = [
        "\ufeffTELEGRAM_BOT_TOKEN = 123:abc ",
        "# a comment",
        "export llm_api_key='sk-${x}'",
        'ALLOWED_USER_IDS="1, 2 ,3,"',
        "ALLOWED_CHAT_IDS=[-100, '-200']",
        "ADMIN_USER_IDS=",
        "LOGS_CHANNEL_ID=",
        "LLM_STRUCTURED_MODE=Native_Parse",
        "ENABLE_MESSAGE_REACTIONS=FALSE  # no",
        "CMD_Help_NAME=guide",
        "SOME_RETIRED_SETTING=7",
    ]
    (tmp_path / ".env").write_bytes("\r\n".join(lines).encode())

    settings = load_settings()
    assert (settings.bot_id, settings.llm_api_key.get_secret_value()) == (123, "sk-${x}")
    assert (settings.allowed_user_ids, settings.allowed_chat_ids) == ({1, 2, 3}, {-100, -200})
    assert (settings.admin_user_ids, settings.logs_channel_id) == (set(), None)
    assert (settings.llm_structured_mode, settings.enable_message_reactions) == (
        "json_schema",
        False,
    )
    assert settings.cmd_names == {"help": "guide"}


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize(("file", "named"), [(".env", ".env"), ("persona.md", "PERSONA_FILE")])
def test_a_file_in_another_encoding_is_named(tmp_path, monkeypatch, encoding, file, named):
    (tmp_path / file).write_text("BOT_NAME=Zoë\n", encoding=encoding)
    monkeypatch.setenv("PERSONA_FILE", file)

    with pytest.raises(BadSettings, match=f"{named}: .* UTF-8"):
        load_settings()


def test_a_misspelt_extra_setting_is_named(monkeypatch):
    monkeypatch.setenv("EXTRA_SETTINGS", "CMD_RESET_ENABLED=no; CMD_RESTE_ENABLED=no\nBOT_NAEM=x")

    names = [warning.partition(",")[0] for warning in misspelt_settings()]
    assert names == ["CMD_RESTE_ENABLED", "BOT_NAEM"]


def test_variables_beat_extra_settings_which_beat_the_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("BOT_NAME=File\nLLM_MODEL=file\nMAX_INSIGHTS=1")
    monkeypatch.setenv("EXTRA_SETTINGS", "bot_name = 'Extra'; LLM_MODEL=extra;")
    monkeypatch.setenv("LLM_MODEL", "variable")
    monkeypatch.setenv("BOT_NAME", "")

    settings = load_settings()
    assert (settings.llm_model, settings.bot_name, settings.max_insights) == (
        "variable",
        "Extra",
        1,
    )


def test_under_sam_local_no_queue_or_secret_is_looked_for(monkeypatch):
    variables = {"AWS_SAM_LOCAL": "true", "REPLY_QUEUE_URL": "ReplyQueue", "SECRETS_ARN": "Secrets"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    assert load_settings().reply_queue_url is None


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("CHAT_BUFFER_TRIM", "lots", "valid integer"),
        ("CHAT_BUFFER_HARD_CAP", "8", "more than CHAT_BUFFER_TRIM"),
        ("LLM_STRUCTURED_MODE", "xml", "'json_object'"),
        ("ALLOWED_USER_IDS", "1, @someone", "valid integer"),
        ("ADMIN_USER_IDS", "*", "valid"),
        ("REPLY_LEASE_SECS", "inf", "finite"),
        ("PERSONA_FILE", "missing.md", "file"),
        ("TELEGRAM_BOT_TOKEN", "hunter2", "BotFather"),
        ("MONGODB_URI", "https://me:hunter2@host", "mongodb://"),
        ("CMD_HELP_NAME", "no spaces", "letters"),
        ("CMD_HELP_NAME", "start", "both /start"),
        ("CMD_HELP_ENABLED", "maybe", "boolean"),
    ],
)
def test_a_bad_setting_is_named_with_what_was_expected(name, value, expected):
    with pytest.raises(BadSettings) as caught:
        parse_settings({name: value})

    assert name in str(caught.value)
    assert expected in str(caught.value)
    assert "hunter2" not in str(caught.value)
