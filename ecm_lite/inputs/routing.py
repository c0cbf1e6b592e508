"""Give the extra arguments of `fit` the names under which the regressor takes them."""

from typing import Any

from sklearn import get_config
from sklearn.utils.metadata_routing import get_routing_for_object


def route_arguments(regressor: Any, arguments: dict[str, Any], groups: Any) -> dict[str, Any]:
    """Return the arguments for the regressor's `fit`, with the groups if it has a use for them."""
    if groups is not None:
        arguments = dict.fromkeys(_names_for_groups(regressor), groups) | arguments
    if not get_config()["enable_metadata_routing"]:
        return arguments
    requests = getattr(getattr(get_routing_for_object(regressor), "fit", None), "requests", {})
    aliases = {alias: name for name, alias in requests.items() if isinstance(alias, str)}
    wanted = {name: value for name, value in arguments.items() if requests.get(name) is not False}
    return {aliases.get(name, name): value for name, value in wanted.items()}


def _names_for_groups(regressor: Any) -> list[str]:
    """List the arguments through which a search inside the regressor takes groups."""
    if get_config()["enable_metadata_routing"]:
        return list(get_routing_for_object(regressor).consumes("fit", ["groups"]))
    return [
        name.removeprefix("regressor__").removesuffix("cv") + "groups"
        for name, value in regressor.get_params().items()
        if name.split("__")[-1] == "cv"
        and get_routing_for_object(value).consumes("split", ["groups"])
    ]
