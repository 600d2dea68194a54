"""Any scikit-learn classifier as the categorizer's model, on the features of Wiebe et al."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold

from ..arrays import Array
from ..chunking.model import NotTrainedError
from ..collocations.features import FeatureSet
from ..collocations.properties import Occurrences
from ..learners import outside
from ..weights.format import State
from .clues import Clues
from .gold import NO_CUE, GoldEvents
from .model import Decisions, EventModel

_CALIBRATION_FOLDS = 5


def _features(clues: Clues, collocations: FeatureSet, occurrences: Occurrences) -> Array:
    """Give each sentence its collocation features, the seven others, and its quotation state."""
    codes = collocations.codes(occurrences, clues.sentence_count)
    return np.column_stack([codes, *clues.other_features().values(), clues.quotation_state()])


class EstimatorCategorizer(EventModel):
    """The cue is the sentence's strongest collocation word of the predicted class, if any."""

    def __init__(self, estimator: str, params: Mapping[str, Any]) -> None:
        self._kind = outside.classifier_class(estimator)
        self._params = params
        self._fitted: Any = None

    @property
    def fitted(self) -> Any:
        """The trained classifier."""
        if self._fitted is None:
            raise NotTrainedError("categorizer")
        return self._fitted

    def fit(self, batches: Sequence[tuple[Clues, GoldEvents]], collocations: FeatureSet) -> None:
        settings = collocations.settings
        features = np.concatenate(
            [_features(clues, collocations, clues.occurrences(settings)) for clues, _ in batches]
        )
        classes = np.concatenate([gold.classes for _, gold in batches])
        features, classes = features[classes >= 0], classes[classes >= 0]
        classifier = outside.for_categories(self._kind(**self._params))
        if not hasattr(classifier, "predict_proba"):
            rarest = np.unique(classes, return_counts=True)[1].min()
            folds = StratifiedKFold(int(np.clip(rarest, 2, _CALIBRATION_FOLDS)))
            classifier = CalibratedClassifierCV(classifier, cv=folds, ensemble=False)
        self._fitted = classifier.fit(features, classes)

    def predict(self, clues: Clues, collocations: FeatureSet) -> Decisions:
        probabilities = np.zeros((clues.sentence_count, len(collocations.labels)))
        occurrences = clues.occurrences(collocations.settings)
        features = _features(clues, collocations, occurrences)
        probabilities[:, self.fitted.classes_] = self.fitted.predict_proba(features)
        found, ranks = collocations.selected(occurrences)
        agreeing = (
            collocations.classes[ranks] == probabilities.argmax(axis=1)[found.units]
        ).nonzero()[0]
        weakest_first = agreeing[np.argsort(-ranks[agreeing], kind="stable")]
        cues = np.full(clues.sentence_count, NO_CUE)
        cues[found.units[weakest_first]] = found.places[weakest_first]
        return Decisions(probabilities, cues)

    def to_state(self) -> State:
        return {"estimator": outside.dumps(self.fitted)}

    def load_state(self, state: State) -> None:
        self._fitted = outside.loads(state["estimator"], self._kind)
