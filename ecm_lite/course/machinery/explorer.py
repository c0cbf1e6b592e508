"""One persistent picture, with its controls under it."""

import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ecm_lite.course.machinery import last_pictures
from ecm_lite.course.machinery.controls import nearest_step
from ecm_lite.course.machinery.drawing import to_png
from ecm_lite.course.machinery.outputs import STOPPED, Picture, as_html, as_notes, with_picture
from ecm_lite.course.machinery.pointer import Action, Pointer

REMEMBERED = 128  # the most settings whose pictures an explorer keeps


class Explorer(widgets.VBox):
    """Redraw a figure whenever a control moves.

    The axes, ticks and legend are drawn once. A move paints only what `draw` adds to them.

    Moves do not queue up during a drag. The browser sends a control's next value only when the
    kernel has finished with the last one, and it then sends only the newest value. This works
    because the drawing is done inside the callback. Do not move it to a thread or a timer.

    Parameters
    ----------
    figure : Figure
        From `new_figure`, with its limits set and anything that never changes drawn.
    draw : callable
        Takes each control's value by name, draws on the axes, and returns the text to show below.
    controls : dict of str to widget
        The sliders and menus.
    alt : str
        What the picture shows.
    slow : bool, default=False
        Whether to wait until a slider is released, and say that work is under way.
    fixed_axes : bool, default=True
        If False, the axes are cleared for each move, and `draw` labels and scales them.
    remember : bool, default=False
        Whether to show a recently visited setting again without calling `draw`. Use it only if
        `draw` depends on nothing but the controls, and changes nothing but the figure.
    clicks : dict of Axes to list of str, optional
        For each panel that takes clicks, the slider that x sets, and any slider that y sets.

    Examples
    --------
    >>> from ecm_lite.course.machinery.controls import slider
    >>> from ecm_lite.course.machinery.drawing import new_figure
    >>> figure, [ax] = new_figure(("x", "y"))
    >>> def draw(slope):
    ...     ax.plot([0, 1], [0, slope])
    ...     return f"The slope is {slope}."
    >>> explorer = Explorer(figure, draw, {"slope": slider("Slope", 1, 0, 3)}, "A line.")
    >>> explorer.controls["slope"].value = 2
    >>> explorer.text
    'The slope is 2.'
    """

    def __init__(
        self,
        figure: Figure,
        draw: Callable[..., str],
        controls: dict[str, widgets.Widget],
        alt: str,
        *,
        slow: bool = False,
        fixed_axes: bool = True,
        remember: bool = False,
        clicks: dict[Axes, list[str]] | None = None,
    ) -> None:
        assert isinstance(figure.canvas, FigureCanvasAgg)
        self.figure, self.canvas, self.draw = figure, figure.canvas, draw
        self.controls, self.alt, self.slow, self.fixed_axes = controls, alt, slow, fixed_axes
        self.text = ""
        self._frame_at = lru_cache(REMEMBERED if remember else 0)(self._new_frame)
        self.image, self.status = Picture(), widgets.HTML()
        row = widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
        if fixed_axes:
            self.freeze()
        self._clicks = clicks or {}
        self.pointer = self._new_pointer() if clicks else None
        picture = self.pointer.over(self.image) if self.pointer else self.image
        # Shift+Enter scrolls on to the next cell, so the controls must be at the lower end.
        super().__init__([picture, self.status, row, widgets.HTML(STOPPED)])
        self._update()
        for control in controls.values():
            if slow and control.has_trait("continuous_update"):
                control.continuous_update = False
            control.observe(self._update, "value")

    def move_to(self, **values: Any) -> None:
        """Set several controls, by name, and redraw once."""
        for control in self.controls.values():
            control.unobserve(self._update, "value")
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            for control in self.controls.values():
                control.observe(self._update, "value")
        self._update()

    def forget(self) -> None:
        """Drop the remembered pictures, so that each setting is drawn again."""
        self._frame_at.cache_clear()

    def _new_pointer(self) -> Pointer:
        return Pointer(list(self._clicks), self._act)

    def _act(self, actions: list[Action]) -> None:
        """Move the query's sliders to the last place that was clicked, and redraw once."""
        values = {}
        for action in actions:
            names = list(self._clicks.values())[action.panel]
            for name, value in zip(names, action.points[-1], strict=False):
                values[name] = nearest_step(self.controls[name], value)
        self.move_to(**values)

    def freeze(self) -> None:
        """Fix the layout and the limits, and keep the figure as the background of every move."""
        for ax in self.figure.axes:
            ax.set_title(ax.get_title() or " ")  # leaves room for a headline
        self.canvas.draw()
        self.figure.set_layout_engine("none")
        for ax in self.figure.axes:
            ax.set_autoscale_on(False)
        self._background = self.canvas.copy_from_bbox(self.figure.bbox)

    def _update(self, change: Any = None) -> None:
        setting = tuple(control.value for control in self.controls.values())
        try:
            png, self.text = self._frame_at(setting)
            self.image.show_png(png, self.alt)
            last_pictures.leave(self.model_id, png, self.alt, self.text)
        except Exception as error:
            self.text = f"This setting failed, so the picture is out of date. {error}"
            raise
        finally:
            self.status.value = as_html(self.text)

    def _new_frame(self, setting: tuple[Any, ...]) -> tuple[bytes, str]:
        """Draw one setting, and return its picture and its text."""
        if self.slow:
            self.status.value = as_html(f"Working...\n{self.text}".strip())
        values = dict(zip(self.controls, setting, strict=True))
        paint = self._paint if self.fixed_axes else self._repaint_all
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            text = paint(values)
        return to_png(self.figure), "\n".join([text, *as_notes(caught)])

    def _paint(self, values: dict[str, Any]) -> str:
        lasting = {artist for ax in self.figure.axes for artist in ax.get_children()}
        self.canvas.restore_region(self._background)
        try:
            return self.draw(**values)
        finally:
            for ax in self.figure.axes:
                for artist in sorted(ax.get_children(), key=lambda each: each.zorder):
                    if artist not in lasting:
                        ax.draw_artist(artist)
                        artist.remove()
                ax.containers.clear()

    def _repaint_all(self, values: dict[str, Any]) -> str:
        for ax in self.figure.axes:
            ax.clear()
        text = self.draw(**values)
        self.canvas.draw()
        return text

    def __repr__(self) -> str:
        return f"Explorer: {self.alt}"

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return with_picture(super()._repr_mimebundle_(**kwargs), repr(self), self.image, self.text)
