"""Classifiers of categorical data, as scikit-learn estimators."""
