"""A full Atlas cluster, on a real mongod: it refuses writes with code 8000, but for deletes."""

from contextlib import contextmanager

ATLAS_ERROR = 8000
GROWING = ["insert", "update", "findAndModify", "create", "createIndexes", "collMod"]


@contextmanager
def refusing(db, commands=GROWING):
    """Every client is refused, the test's own too."""
    admin = db.client.admin
    data = {"failCommands": commands, "errorCode": ATLAS_ERROR}
    admin.command("configureFailPoint", "failCommand", mode="alwaysOn", data=data)
    try:
        yield
    finally:
        admin.command("configureFailPoint", "failCommand", mode="off")


def limit_that_is_filled_to(db, share):
    """A DATABASE_LIMIT_MB. Indexes are over a tenth of what fills it."""
    db.ballast.create_index("key")
    db.ballast.insert_many({"key": f"{n:x}" * 900, "rest": "x" * 9000} for n in range(1500))
    db.client.admin.command("fsync")
    stats = db.command("dbStats")
    return (stats["dataSize"] + stats["indexSize"]) / 2**20 / share
