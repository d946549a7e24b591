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
    """Each field is the variable PAGEWATCH_<NAME>. Those with a description are listed in docs/settings.md."""

    data_dir: Path | None = Field(None, description="The data folder, such as ~/.local/share/pagewatch by default.")
    url: str | None = Field(None, description="Points commands, the client and MCP at a running API, not the folder.")
    api_key: SecretStr | None = Field(
        None, description="The key that clients send and `serve` accepts. Unset, `serve` makes one and shows it."
    )
    api_key_hashes: Annotated[list[str], BeforeValidator(_split)] = Field(
        [], description="The SHA-256 of each key to accept, separated by commas. `pagewatch keygen` makes one."
    )
    allow_networks: Annotated[list[IPvAnyNetwork], BeforeValidator(_split)] = Field(
        [], description="Private CIDR ranges that pages and webhooks may be in, separated by commas."
    )
    channels_file: Path | None = Field(None, description="In place of channels.yaml in the data folder.")
    proxies_file: Path | None = Field(None, description="In place of proxies.yaml in the data folder.")
    browser: str | None = Field(None, description="A browser's path or command. A headless shell costs least CPU.")
    browsers: int = Field(2, ge=1, le=32, description="How many pages are rendered at once.")
    public_url: Annotated[str, Field(pattern=r"^https?://[^\s#?]+$")] | None = Field(
        None, description="The dashboard's address, which alerts link to. A stack uses its own by default."
    )
    host_rate: float = Field(2, gt=0, le=100_000, description="The most scheduled checks of one host in a second.")

    smtp_url: SecretStr | None = Field(None, description="The mail server, as in smtp://user:password@host:587.")
    mail_from: str | None = Field(None, description="The address that mail is sent from.")
    mail_domains: Annotated[list[str], BeforeValidator(_split)] = Field(
        [], description="The only domains that mail may go to, separated by commas. By default, any."
    )

    model_provider: Literal["bedrock", "openai"] | None = Field(
        None, description="`bedrock`, or `openai` for any server with OpenAI's chat completions."
    )
    model: str | None = Field(None, description="The model's name or, on Bedrock, an inference profile.")
    model_url: str | None = Field(None, description="The model's server. The address guard does not apply to it.")
    model_key: SecretStr | None = Field(None, description="That server's key.")
    model_timeout: float = Field(15, gt=0, le=600, description="Seconds for one call to the model, with its retries.")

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
