"""Option C: the convolutional network."""
