"""Stands for the package `tt_dprint` under `tt-dprint exec`, in a Python that does not have it."""

from tt_dprint_inside import mark

__all__ = ["mark"]


def __getattr__(name: str) -> object:
    raise AttributeError(f"tt_dprint.{name} needs the package tt-dprint, which this Python does not have")
