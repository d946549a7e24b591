"""Changes for people to read, with the changed words marked: in e-mail, in a brief and on a shared page. Pure."""
