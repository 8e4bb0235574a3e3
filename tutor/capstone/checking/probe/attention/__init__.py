"""Option D: self-attention."""
