"""Who is asking a use case, and in which chat. Every door builds one of these."""

from contextlib import suppress
from dataclasses import dataclass

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.errors import Denied, Refused
from thinkmate_core.flows.services import Services
from thinkmate_core.store import profiles
from thinkmate_core.store.versioned import Versioned


@dataclass(frozen=True)
class Asker:
    user_id: int
    """The chat's own id for an admin who writes in a group's name."""
    chat: Versioned[Chat]
    work_id: str
    """The same when a request is run again after a crash, so that it has its effect once."""
    stamp: int
    """Puts requests in order, so that the newest setting wins."""
    topic_id: int | None = None

    @property
    def chat_id(self) -> int:
        return self.chat.value.id

    def must_be_in_private(self) -> None:
        if self.chat_id != self.user_id:
            raise Denied("direct_only")

    def must_be_in_a_group(self) -> None:
        if not self.chat.value.is_group:
            raise Denied("group_only")

    def must_be_an_operator(self, services: Services) -> None:
        if self.user_id not in services.settings.admin_user_ids:
            raise Denied("operator_only")

    async def must_be_an_admin(self, services: Services) -> None:
        """Of this group. Only an admin can write in its name."""
        self.must_be_in_a_group()
        address = self.chat.value.telegram_id
        if self.user_id in (self.chat_id, address, *services.settings.admin_user_ids):
            return
        with suppress(Refused):
            if await services.telegram().is_admin(address, self.user_id):
                return
        raise Denied("admins_only")

    async def private_profile(self, services: Services) -> Versioned[Profile]:
        self.must_be_in_private()
        return await profiles.load(services.store, self.user_id)
