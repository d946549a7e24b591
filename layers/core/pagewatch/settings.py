"""What the operator configures, read from PAGEWATCH_* environment variables."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, IPvAnyNetwork, SecretStr, ValidationError

from pagewatch.domain.base import Struct
from pagewatch.errors import BadRequest

PREFIX = "PAGEWATCH_"
_NETWORKS = "give CIDR ranges separated by commas, as in 127.0.0.0/8,192.168.1.0/24"


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(Struct):
    """Each field is the variable PAGEWATCH_<NAME>; docs/settings.md describes them."""

    url: str | None = None
    api_key: SecretStr | None = None
    api_key_hashes: Annotated[list[str], BeforeValidator(_split)] = []
    data_dir: Path | None = None
    allow_networks: Annotated[list[IPvAnyNetwork], BeforeValidator(_split)] = []
    channels_file: Path | None = None
    proxies_file: Path | None = None
    browser: str | None = None
    browsers: int = Field(2, ge=1, le=32)
    public_url: Annotated[str, Field(pattern=r"^https?://[^\s#?]+$")] | None = None
    host_rate: float = Field(2, gt=0, le=100_000)

    smtp_url: SecretStr | None = None
    mail_from: str | None = None
    mail_domains: Annotated[list[str], BeforeValidator(_split)] = []

    model_provider: Literal["bedrock", "openai"] | None = None
    model: str | None = None
    model_url: str | None = None
    model_key: SecretStr | None = None
    model_timeout: float = Field(15, gt=0, le=600)

    # The template sets these.
    table: str | None = None
    bucket: str | None = None
    queue_url: str | None = None
    renderer_function: str | None = None
    render_queue_url: str | None = None
    topic_arn: str | None = None
    channels_secret: str | None = None
    proxies_secret: str | None = None
    model_key_secret: str | None = None

    @classmethod
    def from_environment(cls) -> Settings:
        """An empty variable counts as unset, which is how CloudFormation passes an omitted parameter."""
        values = {name: os.environ.get(PREFIX + name.upper(), "").strip() for name in cls.model_fields}
        try:
            return cls.model_validate({name: value for name, value in values.items() if value})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            fault = _NETWORKS if name == "allow_networks" else problem["msg"]
            raise BadRequest(f"{PREFIX}{name.upper()}: {fault}", code="invalid_setting") from None
