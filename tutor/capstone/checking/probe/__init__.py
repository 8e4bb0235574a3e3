"""Runs beside the learner's code, in their interpreter and inside the sandbox, and writes down what it measures.

It imports nothing from the tutor, and needs only NumPy (and torch for option C).
"""
