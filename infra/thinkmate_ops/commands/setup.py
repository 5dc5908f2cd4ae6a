"""`thinkmate setup`."""

import click

from thinkmate_core.flows.operating import setup as flow
from thinkmate_ops.console import open_console
from thinkmate_ops.embedded.defaults import default_database


@click.command()
@click.option("--webhook-url", metavar="URL", help="Have Telegram send updates to this address.")
def setup(webhook_url: str | None) -> None:
    """Create the indexes, bring old data up to date and publish the menus. Safe to repeat."""
    with default_database(), open_console() as console:
        console.prepare_database()
        click.echo(f"The database {console.settings.mongodb_db} is ready.")
        if console.settings.telegram_bot_token is None and webhook_url is None:
            click.echo("TELEGRAM_BOT_TOKEN is not set, so Telegram was left alone.")
            return
        console.run(flow.connect_telegram, webhook_url)
        click.echo("The menus are published.")
        if webhook_url:
            click.echo("The webhook is set.")
        for warning in flow.warnings(console.settings):
            click.echo(f"Warning: {warning}", err=True)
