"""The textbook methods that AlphaZero is compared with."""
