"""What scikit-learn and pickle ask of an estimator that wraps a regressor."""

from typing import Any

from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping

from ecm_lite._released import upgrade


class RegressorWrapper(MetaEstimatorMixin, RegressorMixin, BaseEstimator):
    """Take on the wrapped regressor's tags and requests, and open older pickles."""

    estimator: Any
    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's spelling)

    def get_metadata_routing(self) -> MetadataRouter:
        """Ask for `groups`, and for whatever the regressor's own `fit` asks for."""
        mapping = MethodMapping().add(caller="fit", callee="fit")
        router = MetadataRouter(owner=self).add_self_request(self)
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgrade(state))
