"""Grades a quiz answer by its meaning. `grader` runs the steps, in this order:

1. `cleaning` removes chatter and typos.
2. `rules` refuses what is never right, with the help of `keyword_lists`, `numbers`, `near_copies` and `swaps`.
3. `points` and `features` compare the rest with the key, and three logistic scorers (`weights.json`) give the verdict.

`blank_answers` grades fill-in-the-blank cards, which need no model.
"""
