"""Runs code in a limited child process."""
