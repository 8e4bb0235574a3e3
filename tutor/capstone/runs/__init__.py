"""Runs the book's listings and the learner's pasted Python, and explains what happened."""
