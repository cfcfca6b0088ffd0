"""Evidence, importance and the HTML report."""
