"""A tutor that says only what the book says, shows where, and admits where the book stops."""
