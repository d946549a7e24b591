"""The errors that callers see. Each has a stable code and a message that names the cause and the remedy."""

from __future__ import annotations

from typing import Self


class PagewatchError(Exception):
    """`status` is the HTTP status that the API answers with; `code` is its `errorCode`."""

    status = 500
    code = "internal_error"
    site_cookies: str | None = None
    """The cookies that the site had set when a fetch failed, for the next request."""
    page_text: str | None = None
    """The start of the page that a job's steps reached, if they failed or led to the wrong page."""

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code

    def without_frames(self) -> Self:
        """For an error that is kept as a result. Its traceback would keep a whole parsed page in memory."""
        self.__traceback__ = self.__context__ = self.__cause__ = None
        return self


class BadRequest(PagewatchError):
    status = 400
    code = "invalid_request"


class AddressRefused(BadRequest):
    code = "address_refused"


class Unauthorized(PagewatchError):
    status = 401
    code = "unauthorized"


class Forbidden(PagewatchError):
    """The key is valid, but its role does not allow this."""

    status = 403
    code = "forbidden"


class NotFound(PagewatchError):
    status = 404
    code = "not_found"


class Conflict(PagewatchError):
    status = 409
    code = "conflict"


class TooLarge(PagewatchError):
    status = 413
    code = "too_large"


class Unreadable(PagewatchError):
    """The site answered, but not with something that can be watched."""

    status = 422
    code = "unreadable"


class SiteFailed(PagewatchError):
    """The site could not be reached, or answered with an error status."""

    status = 502
    code = "site_failed"

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        site_status: int | None = None,
        retry_after: float | None = None,
        excerpt: str = "",
        has_scripts: bool = False,
    ) -> None:
        """`excerpt` is the start of an error response's body, as plain text. With scripts, it may be an application."""
        super().__init__(message, code=code)
        self.has_scripts = has_scripts
        self.excerpt = excerpt
        self.site_status = site_status
        self.retry_after = retry_after


class SiteTimedOut(SiteFailed):
    status = 504
    code = "timeout"


class NeedsBrowser(Unreadable):
    """The page is built by JavaScript, and it was fetched without a browser or none is at hand."""

    code = "javascript_shell"


class ModelFailed(PagewatchError):
    """The language model was down, slow or answered nonsense."""

    status = 502
    code = "model_failed"


class Postponed(PagewatchError):
    """This work cannot start just now, for lack of memory or of a free browser. It stays due."""

    status = 503
    code = "busy"


class StoreFailed(PagewatchError):
    """The data store refused a read or a write. Nothing was half written."""

    status = 503
    code = "store_failed"
