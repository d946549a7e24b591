"""The pictures of any two of a job's versions, or of one."""

from __future__ import annotations

from pagewatch.check.pictures import picture_of
from pagewatch.check.snapshot import load_snapshot
from pagewatch.domain.dashboard_api import VersionsOfJob
from pagewatch.domain.look import ChangeInPictures, Picture
from pagewatch.engine import Engine
from pagewatch.errors import NotFound


def version_pictures(engine: Engine, request: VersionsOfJob) -> ChangeInPictures:
    job = engine.job(request.job_id)

    def picture(version: str | None) -> Picture | None:
        snapshot = load_snapshot(engine.blobs, job.job_id, version) if version else None
        return picture_of(version, snapshot) if version and snapshot else None

    pictures = ChangeInPictures(before=picture(request.before), after=picture(request.after))
    if not (pictures.before or pictures.after):
        raise NotFound("These versions have no pictures.", code="pictures_not_found")
    return pictures
