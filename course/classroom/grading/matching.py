"""Finding a student's answers and added cells, whatever has happened to the notebook."""

from dataclasses import dataclass

from nbformat import NotebookNode

from course.classroom import notebooks
from course.classroom.errors import CourseError
from course.classroom.grading.master import Master, Question, names_bound

MAX_CELLS = 5_000
MAX_CODE = 1_000_000  # characters


@dataclass(frozen=True)
class Piece:
    """One of the student's cells. Its outputs and tags are never looked at."""

    source: str
    is_code: bool
    place: int | None  # of the master's cell that it is a copy of
    differs: bool  # from the lesson as it is now
    written: bool  # by the student: it also differs from the release that they were given
    binds: frozenset[str]


class Work:
    """A student's notebook, read against the master."""

    def __init__(self, master: Master, notebook: NotebookNode) -> None:
        cells = [cell for cell in notebook.cells if cell.source.strip()]
        if len(cells) > MAX_CELLS:
            raise CourseError(f"it has more than {MAX_CELLS:,} cells")
        if sum(len(cell.source) for cell in cells if cell.cell_type == "code") > MAX_CODE:
            raise CourseError(f"it has more than {MAX_CODE:,} characters of code")
        self.master = master
        self._grade_ids = {name for cell in cells if (name := notebooks.grade_id(cell))}
        self._by_grade_id = {notebooks.grade_id(c): i for i, c in enumerate(master.cells)}
        self._by_grade_id.pop(None, None)
        # A notebook without ids is given cell-1, cell-2 ..., which say nothing of what a cell is.
        self._by_id = {c.id: i for i, c in enumerate(master.cells) if not c.id.startswith("cell-")}
        self._by_text: dict[str, list[int]] = {}
        for place, cell in enumerate(master.released):
            self._by_text.setdefault(cell.source.strip(), []).append(place)
        self._released = _release_fingerprints(notebook)
        self.pieces = [self._piece(cell) for cell in cells]

    def _piece(self, cell: NotebookNode) -> Piece:
        cell.source = cell.source.replace("\r\n", "\n").encode(errors="replace").decode()
        same = self._by_text.get(cell.source.strip(), [])
        place = self._by_grade_id.get(notebooks.grade_id(cell), self._by_id.get(cell.id))
        if place is None and len(same) == 1:
            place = same[0]
        # A teaching cell's text, pasted in as an answer, is the student's answer.
        differs = place not in same if place in self.master.answers else not same
        written = differs and notebooks.fingerprint(cell) != self._released.get(cell.id)
        is_code = cell.cell_type == "code"
        binds = names_bound(cell.source) if is_code else frozenset()
        return Piece(cell.source, is_code, place, differs, written, binds)

    def answer_cells(self, place: int, names: frozenset[str]) -> list[int]:
        """Return the pieces in which the student wrote the answer that the master has here."""
        found = []
        for index, piece in enumerate(self.pieces):
            inherited = frozenset() if piece.place is None else self.master.binds.get(piece.place)
            defines = names & (piece.binds - (inherited or frozenset()))
            if piece.written and (piece.place == place or defines):
                found.append(index)
        return found

    def cells_for(self, question: Question) -> list[int]:
        """Return the pieces that hold the student's answer to a question, in their order."""
        cells = {i for answer in question.answers.items() for i in self.answer_cells(*answer)}
        return sorted(i for i in cells if self.pieces[i].is_code or question.by_hand)

    def text_for(self, question: Question) -> str:
        """Return the student's answer, for the feedback page."""
        return "\n\n".join(self.pieces[i].source for i in self.cells_for(question))[:10_000]

    @property
    def code(self) -> str:
        """All the code that the student wrote."""
        return "\n".join(piece.source for piece in self.pieces if piece.is_code and piece.written)

    @property
    def attempted(self) -> bool:
        """Whether any exercise has been answered."""
        return any(self.cells_for(question) for question in self.master.questions)

    @property
    def has_marked_cells(self) -> bool:
        """Whether any of the master's answer or check cells can be told here."""
        marked = {*self.master.answers, *(question.place for question in self.master.questions)}
        return any(piece.place in marked for piece in self.pieces)

    @property
    def defines_answers(self) -> bool:
        """Whether any name that a check needs is defined, if only as a stub."""
        wanted = [names for q in self.master.questions for names in q.answers.values()]
        return any(piece.binds & names for piece in self.pieces for names in wanted)

    @property
    def is_this_lesson(self) -> bool:
        """Bare answers in a new notebook count, but not another lesson that shares a name."""
        another = self._grade_ids and not self._grade_ids & set(self._by_grade_id)
        return not another and (self.has_marked_cells or self.defines_answers)

    @property
    def has_solution_markers(self) -> bool:
        """Whether an answer seems to come from the worked notebook."""
        return any(piece.is_code and "BEGIN SOLUTION" in piece.source for piece in self.pieces)


def _release_fingerprints(notebook: NotebookNode) -> dict[str, str]:
    try:
        return dict(notebooks.released_cells(notebook))
    except (AttributeError, TypeError, ValueError):  # the metadata is the student's to spoil
        return {}
