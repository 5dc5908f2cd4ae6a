"""`thinkmate doctor`."""

import sys

import click

from thinkmate_core.config import load_settings
from thinkmate_core.misspellings import misspelt_settings
from thinkmate_ops.doctor import run_doctor
from thinkmate_ops.embedded.defaults import default_database, default_model


@click.command()
def doctor() -> None:
    """Check the settings, the database, the model and Telegram. Exits with 1 on a problem."""
    given = load_settings()
    if given.mongodb_uri is None:
        click.echo("MONGODB_URI is not set, so this checks the embedded database.")
    if given.llm_base_url is None and given.llm_api_key is None:
        click.echo("Neither LLM_API_KEY nor LLM_BASE_URL is set, so this checks the local model.")
        for misspelling in misspelt_settings():  # Said now, as it may save the model's download.
            click.echo(misspelling)
    with default_model(), default_database():
        healthy = run_doctor(load_settings())
    sys.exit(0 if healthy else 1)
