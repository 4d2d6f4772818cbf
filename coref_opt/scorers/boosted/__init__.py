"""Gradient boosting: the scorer and the mention detector that resolve best."""
