"""Keep saved lessons readable without a kernel. Installing ecm-lite adds this to Jupyter."""

from base64 import b64encode
from typing import Any

from ecm_lite.course.machinery import last_pictures

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def drop_widget_views(notebook: dict[str, Any]) -> None:
    """Leave each widget's last picture as its output. A stale view would read "model not found"."""
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            view = output.get("data", {}).pop(WIDGET_VIEW, {})
            if picture := last_pictures.last(view.get("model_id", "")):
                from ecm_lite.course.machinery.outputs import stored_copy  # it loads matplotlib

                png, output["metadata"] = stored_copy(*picture)
                output["data"]["image/png"] = b64encode(png).decode()


def before_save(model: dict[str, Any], **_: Any) -> None:
    """Clean the notebooks that use the course's widgets, and leave all others alone."""
    if model.get("type") == "notebook":
        cells = model["content"].get("cells", [])
        if any("ecm_lite.course" in "".join(cell.get("source", "")) for cell in cells):
            drop_widget_views(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    last_pictures.forget_old()
    server.contents_manager.register_pre_save_hook(before_save)
