from tests.support.server import Http
from thinkmate_ops.doctor import run_doctor


def test_doctor_finds_a_model_that_greets_and_refuses_a_real_schema(bot, capsys):
    bot.model.always["group_extraction"] = Http(400, {"error": {"message": "no"}})
    assert not run_doctor(bot.settings)
    assert "FAIL  LLM_MODEL: main gave no usable answer" in capsys.readouterr().out
    assert '"participant_id"' in str(bot.model.log[-1].raw)


def test_doctor_warns_of_a_model_that_is_ending(bot, capsys):
    bot.configure(LLM_TRANSCRIPTION_MODEL="ears")
    bot.model.listed = [
        {"id": "main", "shutdown_date": None},
        {"id": "ears", "shutdown_date": "2027-02-26"},
        {"id": "unused", "shutdown_date": "2027-01-14"},
    ]
    assert run_doctor(bot.settings)
    report = capsys.readouterr().out
    assert "shuts ears down on 2027-02-26" in report
    assert report.count("shuts") == 1
