"""What the checks are built from: a client, a scripted origin, and assertions."""
