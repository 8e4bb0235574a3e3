"""Tuning the tutor."""
