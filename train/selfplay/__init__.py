"""Workers that turn weights into games, and the scheduler that gives them their tasks."""
