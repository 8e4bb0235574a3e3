"""The learner's own books and notes."""
