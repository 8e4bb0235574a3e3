"""Options A and B: logistic regression and the 2-layer network."""
