"""Black-box checks of a reverse proxy, with raw sockets on both sides."""
