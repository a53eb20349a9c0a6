"""Marking notebooks: a learner's own (`progress`) or a whole class's (`whole_class`).

One notebook is read against its `master` by `matching`, and marked by `marking` in a `session`:
a `worker` process, inside the `sandbox`, that drives a kernel through nbval. In that kernel the
`referee` runs the checks.

A class is gathered by `unpack`, `students` and `attempts`, kept in `records`, and reported by
`gradebook` (with `by_hand`), `platforms` and `pages`.
"""
