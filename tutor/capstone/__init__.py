"""Running the book's code, and checking the learner's."""
