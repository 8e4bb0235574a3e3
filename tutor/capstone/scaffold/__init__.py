"""A learner's empty capstone project."""
