"""Sending e-mail: who may be written to, the form of a message, and SMTP or SES to carry it."""
