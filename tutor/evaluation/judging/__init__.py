"""The RAGAS metrics, their judges, and how far the judge agrees with people."""
