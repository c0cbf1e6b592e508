"""Keep saved lessons readable without a kernel. Installing ecm-lite adds this to Jupyter."""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def drop_widget_views(notebook: dict[str, Any]) -> None:
    """Leave each widget's picture as its output. A stale view would read "model not found"."""
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)


def before_save(model: dict[str, Any], **_: Any) -> None:
    """Clean the notebooks that use the course's widgets, and leave all others alone."""
    if model.get("type") == "notebook":
        cells = model["content"].get("cells", [])
        if any("ecm_lite.course" in "".join(cell.get("source", "")) for cell in cells):
            drop_widget_views(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(before_save)
