"""One reader for each kind of file. Each turns bytes into blocks, or raises a `TutorError` that gives the cause."""
