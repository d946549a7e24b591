"""The site's frame: the menus, masthead, side menus and footer that surround the content of every page."""
