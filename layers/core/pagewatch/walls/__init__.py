"""Recognise a response that is not the page: a robot check, a sign-in, an error or a part of the page."""
