"""JupyterLab's settings under ``course start``. Options on the command line override them."""

from pathlib import Path

from course.classroom.lab import keep_still_pictures

c = get_config()  # type: ignore[name-defined]  # noqa: F821  (Jupyter supplies it)
c.ServerApp.ip = "127.0.0.1"
c.ServerApp.allow_root = True
c.ServerApp.static_custom_path = [str(Path(__file__).with_name("custom"))]
c.ContentsManager.pre_save_hook = keep_still_pictures
c.LabApp.custom_css = True
c.LabApp.default_url = "/lab/tree/00_start_here.ipynb"

# Each of these would otherwise reach for the network.
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
