"""What RFC 9110, 9112 and 9113 ask of any proxy, and a few conventions."""
