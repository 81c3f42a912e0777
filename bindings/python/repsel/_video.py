"""Keyframes and the streaming summariser."""

__all__: list[str] = []
