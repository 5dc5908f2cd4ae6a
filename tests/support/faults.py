"""Database faults, by mongod's own fail point. One that never fires fails its test."""

import itertools

APP_NAME = "thinkmate-under-test"
DB_COMMANDS = ["find", "aggregate", "distinct", "insert", "update", "delete", "findAndModify"]
WRITES = ["insert", "update", "findAndModify"]
MAX_STEPS = 200


class Fault:
    """While it is entered, the bot's commands of some kinds fail, all but the first `after`."""

    def __init__(self, admin, after, **failure):
        self._admin, self._failure = admin, failure | {"appName": APP_NAME}
        self.after, self.required, self.fired = after, True, None

    def if_reached(self):
        """For a step that the work may not have. The test then looks at `fired` itself."""
        self.required = False
        return self

    def __enter__(self):
        self._before = self._configure({"skip": self.after}, data=self._failure)
        return self

    def __exit__(self, error, *_):
        self.fired = self._configure("off") > self._before
        if self.required and not error:
            assert self.fired, f"the work ended within {self.after} commands, so no fault fired"

    def _configure(self, mode, **data):
        """Returns how often the fail point has fired since mongod started."""
        return self._admin.command("configureFailPoint", "failCommand", mode=mode, **data)["count"]


def at_every_step(fault_after, *args, first=0, stride=1):
    """Yields a fault a step later each time, up to the first that the work ends before.

    Each is to be entered once, around the same work on a fresh chat.
    """
    for after in itertools.count(first, stride):
        assert after < MAX_STEPS, "the work never ends"
        fault = fault_after(after, *args)
        yield fault if after == first else fault.if_reached()
        assert fault.fired is not None, "the fault was not entered"
        if not fault.fired:
            return
