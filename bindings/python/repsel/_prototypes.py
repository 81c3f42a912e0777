"""Prototypes."""

__all__: list[str] = []
