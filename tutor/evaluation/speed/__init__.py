"""`tutor bench`: the tutor and the stock stack, timed side by side."""
