"""Blobs in an S3 bucket, as JOB/NAME."""

from __future__ import annotations

from collections.abc import Sequence

import boto3

from pagewatch.store.boto import CONFIG, calling, failure

_DELETES_PER_CALL = 1000


class S3Blobs:
    def __init__(self, bucket: str) -> None:
        self._bucket = bucket
        self._client = boto3.client("s3", config=CONFIG)

    def put(self, job_id: str, name: str, data: bytes) -> None:
        with calling("S3"):
            self._client.put_object(Bucket=self._bucket, Key=f"{job_id}/{name}", Body=data)

    def get(self, job_id: str, name: str) -> bytes | None:
        with calling("S3"):
            try:
                return self._client.get_object(Bucket=self._bucket, Key=f"{job_id}/{name}")["Body"].read()
            except self._client.exceptions.NoSuchKey:  # Said only to a role with s3:ListBucket; others get a 403.
                return None

    def names(self, job_id: str) -> list[str]:
        pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=f"{job_id}/")
        with calling("S3"):
            return [found["Key"].removeprefix(f"{job_id}/") for page in pages for found in page.get("Contents", [])]

    def sizes_after(self, job_id: str, after: str, *, limit: int) -> dict[str, int]:
        pages = self._client.get_paginator("list_objects_v2").paginate(
            Bucket=self._bucket,
            Prefix=f"{job_id}/",
            StartAfter=f"{job_id}/{after}",
            PaginationConfig={"PageSize": limit},
        )
        with calling("S3"):
            found = next((page["Contents"] for page in pages if page.get("Contents")), [])
        return {each["Key"].removeprefix(f"{job_id}/"): each["Size"] for each in found}

    def delete(self, job_id: str, names: Sequence[str]) -> None:
        for start in range(0, len(names), _DELETES_PER_CALL):
            some = names[start : start + _DELETES_PER_CALL]
            with calling("S3"):
                answer = self._client.delete_objects(
                    Bucket=self._bucket,
                    Delete={"Objects": [{"Key": f"{job_id}/{name}"} for name in some], "Quiet": True},
                )
            if refused := answer.get("Errors"):
                raise failure("S3", f"{refused[0]['Code']} on {len(refused)} of {len(some)} deletions")
