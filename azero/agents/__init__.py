"""Agents: the ways of choosing a move."""
