"""Running jobs at the same time, in threads or in processes."""
