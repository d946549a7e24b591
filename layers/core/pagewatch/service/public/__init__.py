"""What leaves pagewatch for people who have no key: a link to one change, a brief, and the way to stop e-mail."""
