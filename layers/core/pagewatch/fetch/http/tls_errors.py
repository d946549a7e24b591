"""Say why a TLS handshake failed, and what can be done about it."""

from __future__ import annotations

import ssl

from pagewatch.errors import SiteFailed

ISSUER_MISSING = (2, 20, 21)
"""OpenSSL's verification codes for a chain that stops before it reaches a root."""

_PRIVATE_AUTHORITY = "For a private authority, set SSL_CERT_FILE."
# The keys are OpenSSL's X509_V_ERR codes.
_CERTIFICATE_FAULTS = {
    9: "is not valid yet. Check this machine's clock.",
    10: "has expired, or one in its chain has. Only the site's owner can renew it.",
    18: "is self-signed. To trust it, add it to the file that SSL_CERT_FILE names.",
    19: f"is not trusted: its authority is unknown. {_PRIVATE_AUTHORITY}",
    **dict.fromkeys((62, 64), "is for another name. Check the url, for example with or without www."),
    **dict.fromkeys((66, 67, 68), "has a key or signature that is too weak to be safe."),
    **dict.fromkeys(
        ISSUER_MISSING,
        "is not trusted: its authority is unknown, or the site leaves out an intermediate certificate that could "
        f"not be downloaded. {_PRIVATE_AUTHORITY}",
    ),
}
# The keys are parts of OpenSSL's reason codes.
_HANDSHAKE_FAULTS = {
    ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG"): "this port does not serve https",
    ("UNSUPPORTED_PROTOCOL", "PROTOCOL_VERSION"): "the site offers only versions before TLS 1.2, which are not safe",
    ("CERTIFICATE_REQUIRED",): "the site wants a client certificate",
    ("HANDSHAKE_FAILURE", "INSUFFICIENT_SECURITY"): (
        "the site shares no safe cipher suite with pagewatch, does not serve this name or wants a client certificate"
    ),
    ("UNRECOGNIZED_NAME",): "the server has no certificate for this name",
    ("DH_KEY_TOO_SMALL", "WRONG_SIGNATURE_TYPE"): "the site's key exchange is too weak to be safe",
    ("UNSAFE_LEGACY_RENEGOTIATION",): "the site lacks secure renegotiation (RFC 5746)",
    ("EOF",): "the server closed the connection",
}


class VersionRefused(SiteFailed):
    """The server speaks none of the versions of HTTP that the handshake offered."""

    code = "tls_failed"


def tls_failure(host: str, error: OSError) -> SiteFailed:
    if isinstance(error, ssl.SSLCertVerificationError):
        fault = _CERTIFICATE_FAULTS.get(error.verify_code, f"is not valid: {error.verify_message.rstrip('.')}.")
        return SiteFailed(f"The certificate of {host} {fault}", code="tls_failed")
    if "no application protocol" in str(error):  # Python 3.11 has no reason code for this alert.
        return VersionRefused(f"The TLS handshake with {host} failed: it serves neither HTTP/1.1 nor HTTP/2.")
    reason = getattr(error, "reason", None) or "EOF"
    known = (fault for parts, fault in _HANDSHAKE_FAULTS.items() if any(part in reason for part in parts))
    fault = next(known, reason.replace("_", " ").lower())
    return SiteFailed(f"The TLS handshake with {host} failed: {fault}.", code="tls_failed")
