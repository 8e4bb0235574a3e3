"""Runs beside the learner's code, in their interpreter and inside the sandbox, and writes down what it measures.

It imports nothing from the tutor, and needs only NumPy (and torch for option C). `running` runs and watches the code.
`from_scratch` judges options A and B, `cnn` option C and `attention` option D: in each, start at `measure.py`.
"""
