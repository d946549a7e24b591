"""Hand a message to Amazon SES."""

from __future__ import annotations

from functools import cached_property
from http import HTTPStatus
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from pagewatch.mail.letter import MailFailed

# The delivery's own retries take the place of botocore's, which could send a message twice.
_CONFIG = Config(connect_timeout=3, read_timeout=12, retries={"mode": "standard", "total_max_attempts": 1})
_TOO_FAST = ("TooManyRequestsException", "LimitExceededException", "ThrottlingException", "Throttling")
_REMEDIES = {
    "MessageRejected": "Verify MailFrom in SES in this region and, in SES's sandbox, the recipient too.",
    "MailFromDomainNotVerifiedException": "Verify the sender's MAIL FROM domain in SES.",
    "AccessDeniedException": "Check that MailFrom is the address that SES has verified.",
}


class Ses:
    @cached_property
    def _client(self) -> Any:
        return boto3.Session().client("sesv2", config=_CONFIG)

    def send(self, sender: str, recipient: str, message: bytes, timeout: float) -> None:
        """The sender is taken from the message, since one that is given apart would replace its name there."""
        try:
            self._client.send_email(Destination={"ToAddresses": [recipient]}, Content={"Raw": {"Data": message}})
        except ClientError as error:
            # Only the code is passed on, as the message can name the account.
            code = error.response.get("Error", {}).get("Code", "no error code")
            if code in _TOO_FAST:
                message_text = f"SES is at its sending limit ({code})."
                raise MailFailed(message_text, site_status=HTTPStatus.TOO_MANY_REQUESTS) from None
            remedy = _REMEDIES.get(code, "The SES console shows the state of the account.")
            status = HTTPStatus.BAD_REQUEST if code == "MessageRejected" else None
            raise MailFailed(f"SES refused the message ({code}). {remedy}", site_status=status) from None
        except BotoCoreError as error:
            raise MailFailed(f"SES did not answer ({type(error).__name__}).") from None
