"""Jupyter's back end: an ipywidget whose kernel computes frames as the browser asks for them."""

from typing import Any

import anywidget
import ipywidgets
import numpy as np
import traitlets
from IPython.display import display

from priorlab.widgets import feed
from priorlab.widgets.controls import Control
from priorlab.widgets.markup import player_script, static_text
from priorlab.widgets.saved_view import saved_html
from priorlab.widgets.settings import Settings


class _Channel(ipywidgets.Widget):
    """Carries all that changes between the kernel and the player.

    If anywidget's own model takes over 2 s to load, as on a slow machine, it drops every later
    message. A plain model has no such limit.
    """

    _model_name = traitlets.Unicode("WidgetModel").tag(sync=True)
    _model_module = traitlets.Unicode("@jupyter-widgets/base").tag(sync=True)
    _model_module_version = traitlets.Unicode("2.0.0").tag(sync=True)

    opening = traitlets.Dict().tag(sync=True)  # the setting that Python last made, and its frame
    frame = traitlets.Int().tag(sync=True)  # where the controls are, whoever moved them


class _Setting(traitlets.TraitType):
    """A trait that takes only what its control can show."""

    def __init__(self, control: Control) -> None:
        super().__init__(default_value=control.setting(control.start))
        self._control = control

    def validate(self, _widget: Any, value: Any) -> Any:
        try:
            moved = self._control.set_to(value)
        except ValueError as error:
            raise traitlets.TraitError(str(error)) from None
        return moved.setting(moved.start)


class LabView(Settings, anywidget.AnyWidget):
    _esm = player_script("lab.js")
    _css = static_text("player.css")
    _channel = traitlets.Instance(_Channel).tag(sync=True, **ipywidgets.widget_serialization)

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        Settings.__init__(self, *arguments, **keywords)
        self._offered = self.as_set()  # the frames that the browser knows by number
        channel = _Channel(opening=feed.opening(self._offered), frame=self.start)
        anywidget.AnyWidget.__init__(self, _channel=channel)
        channel.on_msg(self._send_frames)
        channel.observe(self._follow_browser, "frame")
        self.observe(self._follow_python, list(self._attributes.values()))

    def _add_setting(self, attribute: str, control: Control) -> None:
        traitlets.HasTraits.add_traits(self, **{attribute: _Setting(control)})

    def _in_browser(self) -> dict[str, Any]:
        positions = np.unravel_index(self._channel.frame, self.grid)
        placed = zip(self._offered.controls.items(), positions, strict=True)
        return {self._attributes[key]: control.setting(int(at)) for (key, control), at in placed}

    def _follow_browser(self, _change: Any) -> None:
        # Observers run after every control has its new value.
        with self.hold_trait_notifications():
            for attribute, setting in self._in_browser().items():
                setattr(self, attribute, setting)

    def _follow_python(self, _change: Any) -> None:
        if all(getattr(self, name) == setting for name, setting in self._in_browser().items()):
            return
        self._offered = self.as_set()
        with self._channel.hold_sync():
            self._channel.opening = feed.opening(self._offered)
            self._channel.frame = self._offered.start

    def _send_frames(self, channel: _Channel, request: dict[str, Any], _buffers: Any) -> None:
        if not request:  # it only hurries the last reply along: see static/lab.js
            return
        tables, coordinates = feed.frames(self._offered, request["frames"])
        channel.send({"request": request["request"], "tables": tables}, [coordinates])

    def _ipython_display_(self) -> None:
        """Two outputs, since JupyterLab never falls back from a widget to a picture within one."""
        data, metadata = self._repr_mimebundle_()
        display(data, metadata=metadata, raw=True)
        display({"text/html": saved_html(self.as_set(), self._channel.model_id)}, raw=True)

    def close(self) -> None:
        if self.trait_has_value("_channel"):
            self._channel.close()
        super().close()

    def _repr_mimebundle_(self, **keywords: Any) -> Any:
        return anywidget.AnyWidget._repr_mimebundle_(self, **keywords)
