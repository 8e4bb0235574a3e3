"""Quizzes, review and the looked-up log."""
