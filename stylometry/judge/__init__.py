"""From a model's margins to the rows that users see."""
