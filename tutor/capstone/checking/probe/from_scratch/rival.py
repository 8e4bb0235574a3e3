"""The model that option A must come close to. The tutor imports this too, for a project without scikit-learn."""

import warnings
from typing import Any


def scikit_learn_accuracy(X_train: Any, y_train: Any, X_test: Any, y_test: Any) -> float:
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return float(LogisticRegression(max_iter=1000).fit(X_train, y_train).score(X_test, y_test))
