"""Grades a learner's capstone against the book's acceptance table."""
