"""Write the format's number into a pickle, and fetch the migrations when an older one is opened."""

from typing import Any, Self

FORMAT = 4


class Versioned:
    """A base class for the estimator."""

    def __new__(cls, *arguments: Any, **settings: Any) -> Self:
        # Only a pickle of an older format passes nothing. It is about to look for old names.
        if not arguments and not settings:
            from ecm_lite._stored.pickles import add_aliases

            add_aliases()
        return super().__new__(cls)

    def __getnewargs__(self) -> tuple[int]:
        return (FORMAT,)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_format": FORMAT}  # type: ignore[operator]

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        stored = state.pop("_format", None)
        if stored is None or stored < FORMAT:
            from ecm_lite._stored.pickles import upgrade

            upgrade(state, stored)
        elif stored > FORMAT:
            raise ValueError(
                f"This model was stored in format {stored} by a later ecm-lite, and this one "
                f"reads up to format {FORMAT}. Upgrade ecm-lite."
            )
        super().__setstate__(state)  # type: ignore[misc]
