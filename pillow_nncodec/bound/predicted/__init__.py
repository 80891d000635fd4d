"""The predicted method, for photographs and measurements: linear prediction, and residuals in adaptive CDFs."""
