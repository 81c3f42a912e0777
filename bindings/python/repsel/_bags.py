"""The bag classifier."""

__all__: list[str] = []
