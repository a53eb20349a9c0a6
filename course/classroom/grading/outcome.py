"""What marking says of one exercise. Stored results hold these words, so they never change."""

from dataclasses import dataclass

CORRECT = "correct"
PARTLY = "partly correct"
WRONG = "wrong"
NOT_ATTEMPTED = "not attempted"
BY_HAND = "to be marked by hand"
FAULT = "grader fault"


@dataclass(frozen=True)
class Outcome:
    """``points`` is None where no mark can be given yet. ``answer`` is what the student wrote."""

    verdict: str
    points: float | None = 0
    message: str = ""
    answer: str = ""

    @property
    def mistake(self) -> str:
        """The message's first line, which is the same for everyone who went wrong in this way."""
        return self.message.partition("\n")[0]
