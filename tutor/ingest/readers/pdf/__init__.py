"""A PDF holds only letters and their places. PDFium reads those, and these modules work out the structure."""
