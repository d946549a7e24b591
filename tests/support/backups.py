"""Back up and restore a World in memory, as a client would."""

import io
from base64 import b64decode, b64encode

from pagewatch.backup.parts import read_parts
from pagewatch.domain.backup_api import BackupRequest, RestoreRequest
from pagewatch.domain.roles import LOCAL
from pagewatch.service import backups


def backed_up(world, between_parts=lambda: None):
    file, cursor = bytearray(), None
    while True:
        answer = backups.backup(world.engine, BackupRequest(cursor=cursor), LOCAL)
        file += b64decode(answer.part_base64)
        if not (cursor := answer.header.next_cursor):
            return bytes(file)
        between_parts()


def restoring(world, file, **options):
    """Yields the answer to each request."""
    parts = list(read_parts(io.BytesIO(file)))
    request = RestoreRequest(last_header=parts[-1].header, **options)
    yield (answer := backups.restore(world.engine, request, LOCAL))
    while answer.next_part is not None:
        part = b64encode(parts[answer.next_part].packed).decode()
        yield (answer := backups.restore(world.engine, request.but(part_base64=part), LOCAL))


def restored(world, file, **options):
    return list(restoring(world, file, **options))[-1].report
