"""Runs the learner's scripts, and records what they compute."""
