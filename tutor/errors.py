"""Errors whose message is written for the learner. The views show them without a traceback."""


class TutorError(Exception):
    """Something the learner can put right, such as bad input or a busy port."""


class ModelError(TutorError):
    """A model could not be fetched, loaded or reached."""
