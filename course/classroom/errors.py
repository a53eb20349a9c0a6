"""The error that the commands report in words, without a traceback."""


class CourseError(ValueError):
    """Something that the user can put right. The message says what."""
