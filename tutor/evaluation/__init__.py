"""Measuring the tutor."""
