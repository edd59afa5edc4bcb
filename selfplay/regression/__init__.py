"""Labelled positions, their rows of features, the design matrix, solvers and standard errors."""
