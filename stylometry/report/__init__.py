"""The HTML pages, with their templates and charts."""
