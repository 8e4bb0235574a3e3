"""`tutor bench`: how long the tutor takes, and how much memory."""
