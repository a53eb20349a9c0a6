"""JupyterLab's settings under ``course start``. Options on the command line override them.

Those of the page are in ``labconfig``: chiefly styles that make slides legible on a projector, and
keys that turn them. jupyterlab-deck's own keys wait for a focus that JupyterLab gives to the cell,
and a cell off the screen must count as visible, or it would lose that focus.
"""

c = get_config()  # type: ignore[name-defined]  # noqa: F821  (Jupyter supplies it)
c.ServerApp.ip = "127.0.0.1"
c.ServerApp.allow_root = True
c.ContentsManager.pre_save_hook = "course.classroom.lab.keep_still_pictures"
c.LabApp.default_url = "/lab/tree/00_start_here.ipynb"

# Each of these would otherwise reach for the network.
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
