"""aiogram's HTTP session, but for what it does with a message that has been sent."""

from collections.abc import AsyncGenerator
from contextlib import suppress
from http import HTTPStatus
from typing import IO, Any, get_args

import aiohttp
from aiogram import Bot
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.exceptions import TelegramNetworkError
from aiogram.methods import TelegramMethod
from aiogram.types import InputFile, Message


class OpenFile(InputFile):
    """aiogram's own kinds need a file's name on disk, or all of its bytes."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        super().__init__(name)
        self._file = file

    async def read(self, bot: Bot) -> AsyncGenerator[bytes, None]:
        self._file.seek(0)
        while chunk := self._file.read(self.chunk_size):
            yield chunk


class Session(AiohttpSession):
    """A call that returns a Message returns None here: its status alone says that it went.

    aiogram can take seconds to parse a rich message, and fails on a kind that it does not know.
    """

    async def make_request(
        self,
        bot: Bot,
        method: TelegramMethod[Any],
        timeout: int | None = None,  # noqa: ASYNC109 - aiogram's signature.
    ) -> Any:
        if Message not in (method.__returning__, *get_args(method.__returning__)):
            return await super().make_request(bot, method, timeout)
        client = await self.create_session()
        url = self.api.api_url(token=bot.token, method=method.__api_method__)
        limit: Any = timeout or self.timeout
        form = self.build_form_data(bot, method)
        try:
            async with client.post(url, data=form, timeout=limit) as answer:
                if answer.status == HTTPStatus.OK:
                    with suppress(aiohttp.ClientError, TimeoutError):
                        await answer.read()  # Only so that the connection can be used again.
                    return None
                refusal = await answer.text(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise TelegramNetworkError(method, type(error).__name__) from error
        return self.check_response(bot, method, answer.status, refusal).result
