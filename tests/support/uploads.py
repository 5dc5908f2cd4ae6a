"""The bucket, and a browser's way into it."""

import boto3
import urllib3

from tests.support.updates import ILKA
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.imports import uploads
from thinkmate_core.flows.wake import wake_for_imports
from thinkmate_core.store import chats
from thinkmate_core.store.versioned import new_token


def keys_in(s3, bucket):
    return [found["Key"] for found in s3.list_objects_v2(Bucket=bucket).get("Contents", [])]


def post_form(url, fields, data):
    assert urllib3.request("POST", url, fields=fields | {"file": ("export", data)}).status == 204


class Uploads:
    def __init__(self, bot, name):
        self._bot, self.name, self.s3 = bot, name, boto3.client("s3")

    def keys(self):
        return keys_in(self.s3, self.name)

    def ask(self, use_case, *args, by=ILKA):
        async def run(services):
            asker = Asker(by, await chats.load(services.store, by), new_token(), 0)
            result = use_case(services, asker, *args)
            if use_case is not uploads.under_way:
                result = await result
                await wake_for_imports(services, asker.chat.value)
            return result

        return self._bot.flow(run)

    def post(self, ticket, data):
        post_form(ticket.url, ticket.fields, data)

    def send(self, data, by=ILKA):
        """It leaves the job on its queue, and returns the parcel's id."""
        parcel_id, ticket = self.ask(uploads.begin_upload, len(data), by=by)
        self.post(ticket, data)
        self.ask(uploads.finish_upload, parcel_id, by=by)
        return parcel_id

    def state(self, by=ILKA):
        return self.ask(uploads.under_way, by=by)
